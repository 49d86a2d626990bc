/** Updates that delete data by age: a new or shorter expiry, or a shorter retention. */
import { pathLabel } from "@/lib/core/diff/cursor";
import { isEmpty } from "@/lib/core/diff/equality";
import type { AttributeChange, Change } from "@/lib/core/diff/model";
import type { Path, Shown, Value } from "@/lib/core/terraform/value";
import { listed } from "@/lib/core/text/words";
import { EXPIRY, type ExpiryRule } from "./expiry-rules";
import type { Parents } from "./parents";
import { alternativesOf } from "./paths";
import { applies, asText, byType, type Detail, hiddenAt, isHidden, select, texts } from "./select";

const rulesFor = byType(EXPIRY);

const SECONDS: Record<string, number> = { ms: 0.001, s: 1, m: 60, h: 3600, d: 86_400, w: 604_800, y: 31_536_000 };
const MONTH = 2_592_000;

/** A number, or the seconds in a duration such as `90d`, `1h30m` or `P6M`. NaN for anything else. */
function amountOf(value: Shown | undefined): number {
  const text = value === undefined ? "" : asText(value).toLowerCase();
  if (/^-?\d+(\.\d+)?$/.test(text)) return Number(text);
  if (!/^p?(t?\d+(\.\d+)?(ms|[smhdwy]))+$/.test(text)) return Number.NaN;
  const parts = [...text.matchAll(/([\d.]+)(ms|[smhdwy])/g)];
  return parts.reduce((sum, { 1: count, 2: unit = "", index }) => {
    const isMonths = unit === "m" && text.startsWith("p") && !text.slice(0, index).includes("t");
    return sum + Number(count) * (isMonths ? MONTH : (SECONDS[unit] ?? 0));
  }, 0);
}

interface Expiry {
  path: Path;
  /** One for each of the rule's limits, and zero where it is unset. */
  limits: number[];
  prefixes: string[];
  /** One list for each of the rule's dates and filters. */
  filters: string[][];
  terms: string[];
}

function expiriesOf(object: Shown, rule: ExpiryRule): Expiry[] {
  return select(object, rule.at).flatMap(({ path, value }) => {
    if (value === null || isHidden(value) || !applies(rule, value)) return [];
    const limits = alternativesOf(rule.limits).map((dotted) => select(value, dotted, path)[0]);
    const set = [
      ...limits.flatMap((limit) => (limit && amountOf(limit.value) > 0 ? limit : [])),
      ...(rule.dates ? select(value, rule.dates, path) : []).filter((date) => asText(date.value)),
    ];
    if (set.length === 0 && !rule.always) return [];
    const filterAt = (dotted: string): string[] =>
      select(value, dotted).flatMap((found) =>
        !found.value || isHidden(found.value) || isEmpty(found.value as Value) ? [] : JSON.stringify(found.value),
      );
    return {
      path: set[0]?.path ?? path,
      limits: limits.map((limit) => Math.max(0, amountOf(limit?.value) || 0)),
      prefixes: texts(value, rule.prefixes),
      filters: [...alternativesOf(rule.dates), ...alternativesOf(rule.filters)].map(filterAt),
      terms: set.map((term) => `${term.path.findLast((step) => typeof step === "string")} is ${asText(term.value)}`),
    };
  });
}

/** Whether the old rule already deleted all that the new one does. */
function covers(old: Expiry, next: Expiry): boolean {
  const within = (wide: string[], narrow: string[], holds: (a: string, b: string) => boolean): boolean =>
    wide.length === 0 || (narrow.length > 0 && narrow.every((item) => wide.some((other) => holds(other, item))));
  return (
    old.limits.every((limit, index) => limit <= (next.limits[index] ?? 0)) &&
    within(old.prefixes, next.prefixes, (wide, narrow) => narrow.startsWith(wide)) &&
    old.filters.every((wide, index) => within(wide, next.filters[index] ?? [], (a, b) => a === b))
  );
}

/** Finds the old rules whose prefix could hold a new rule's, without a pass over all of them. */
function couldCover(before: Expiry[]): (next: Expiry) => Expiry[][] {
  const byPrefix = new Map<string, Expiry[]>();
  for (const old of before)
    for (const prefix of old.prefixes.length > 0 ? old.prefixes : [""])
      if (!byPrefix.get(prefix)?.push(old)) byPrefix.set(prefix, [old]);
  const lengths = [...new Set(Array.from(byPrefix.keys(), ({ length }) => length))];
  return ({ prefixes: [prefix = ""] }) => lengths.map((length) => byPrefix.get(prefix.slice(0, length)) ?? []);
}

export function newExpiry(change: Change, parents: Parents): Detail[] {
  return rulesFor(change.type).flatMap((rule): Detail[] => {
    const hasData = rule.parent ? !parents.isNew(change, rule.parent) : change.action === "update";
    if (!hasData || (rule.at && hiddenAt(change.before, rule.at))) return [];
    const before = expiriesOf(change.before, rule);
    const near = couldCover(before);
    const fresh = expiriesOf(change.after, rule).filter(
      (next) => !near(next).some((some) => some.some((old) => covers(old, next))),
    );
    return fresh.map(({ path, prefixes, terms }) => {
      const what = rule.what + (prefixes.length > 0 ? ` under ${listed(prefixes, 3)}` : "");
      const verb = before.length > 0 ? `Makes ${what} expire sooner, or more of them` : `Makes ${what} expire`;
      const reach = rule.what.includes("new ") ? "" : " That holds for what is already stored.";
      const message = `${verb}${terms.length > 0 ? `: ${listed(terms)}` : ""}.${reach}`;
      return { rule: "data-loss", severity: rule.severity ?? "high", message, path };
    });
  });
}

const RETENTION = /retention|retain|^(max_versions|recovery_window_days|max_time_travel_hours)$/i;
/** Free text, in which the word is only somebody's label. */
const LABELS = /^(tags|tags_all|\w*labels|\w*annotations|\w*triggers\w*|keepers|input|output)$|priority/;
/** Here zero keeps nothing. Elsewhere it commonly keeps everything. */
const ZERO_IS_NONE = /backup|snapshot|soft_delete|data_retention|long_term/;
/** These say how long a mistake can be undone, or a deletion is refused. Nothing in use is deleted. */
const GRACE =
  /delete_|min(imum)?_|max_retention_days$|default_retention\.|retention_policy\.retention_period$|performance_insights|version_retention|time_travel/;

/** Whether a row changes a retention from one amount to another. */
export function isRetention({ path, before, after }: AttributeChange): boolean {
  const names = path.filter((step) => typeof step === "string");
  if (!names.some((name) => RETENTION.test(name)) || names.some((name) => LABELS.test(name))) return false;
  return amountOf(before) !== 0 && !Number.isNaN(amountOf(before) + amountOf(after));
}

function shrinks(row: AttributeChange): boolean {
  if (!isRetention(row)) return false;
  const { path, before, after } = row;
  const names = path.filter((step) => typeof step === "string");
  const [from, to] = [amountOf(before), amountOf(after)];
  // Kafka's word for "for ever".
  if (from === -1) return to > 0 && /retention[._](ms|bytes|hours)$/.test(names.join("."));
  return to < from && (to > 0 || (to === 0 && ZERO_IS_NONE.test(names.join("."))));
}

/** By the attribute's name alone, so it holds for any provider. */
export function shorterRetention(change: Change): Detail[] {
  if (change.action !== "update") return [];
  const tabled = new Set(rulesFor(change.type).flatMap(({ at, limits }) => (at ? [] : alternativesOf(limits))));
  return change.attributes
    .filter((row) => row.op === "change" && !tabled.has(row.path.join(".")) && shrinks(row))
    .map(({ path, before = null, after = null }) => {
      const sentence = `Shortens ${pathLabel(path)} from ${asText(before)} to ${asText(after)}.`;
      return GRACE.test(path.filter((step) => typeof step === "string").join("."))
        ? { rule: "protection-off", severity: "medium", message: `${sentence} Less can then be recovered.`, path }
        : { rule: "data-loss", severity: "high", message: `${sentence} What falls outside it can be deleted.`, path };
    });
}
