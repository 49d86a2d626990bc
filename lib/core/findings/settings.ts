import { pathLabel } from "@/lib/core/diff/cursor";
import type { Change } from "@/lib/core/diff/model";
import { isList, isMap, type Shown } from "@/lib/core/terraform/value";
import { globMatches } from "@/lib/core/text/glob";
import { byType, type Detail, type Selected, select } from "./select";
import { SAFEGUARDS, SETTINGS, type SettingRule } from "./settings-rules";

const rulesFor = byType(
  SETTINGS.map((setting) => ({
    ...setting,
    places: setting.paths.split(" ").map((dotted) => ({ dotted, attribute: dotted.split(".")[0] })),
  })),
);

export function riskySettings(change: Change): Detail[] {
  if (change.action === "delete" && !SAFEGUARDS.has(change.type)) return [];
  const changed = new Set(change.attributes.map(({ path }) => path[0]));
  return rulesFor(change.type).flatMap((setting): Detail[] => {
    const hits = setting.places
      .filter(({ attribute }) => changed.has(attribute))
      .flatMap(({ dotted }) => hitsAt(change, dotted, setting));
    if (hits[0] === undefined) return [];
    const message = `${hits.map(({ sentence }) => sentence).join(" ")} ${setting.risk}`;
    return [{ rule: setting.rule, severity: setting.severity, message, path: hits[0].path }];
  });
}

function matches({ value }: Selected, patterns: string[]): boolean {
  if (typeof value === "object" || value === "") return false;
  const text = String(value).toLowerCase();
  return patterns.some((pattern) => (pattern.startsWith("=") ? pattern.slice(1) === text : globMatches(pattern, text)));
}

function hitsAt(change: Change, dotted: string, setting: SettingRule): (Selected & { sentence: string })[] {
  const [before, after] = [select(change.before, dotted), select(change.after, dotted)];
  if ("becomes" in setting) {
    const had = new Set(before.map(({ value }) => value));
    const risky = after.find((found) => matches(found, setting.becomes) && !had.has(found.value));
    return risky ? [{ ...risky, sentence: `Sets ${pathLabel(risky.path)} to ${JSON.stringify(risky.value)}.` }] : [];
  }
  const unset = setting.loses.includes("false") ? false : null;
  const safe = before.filter((found) => matches(found, setting.loses));
  // Providers write an unset flag as false or as null.
  const unsafe = after.filter((found) => !matches({ ...found, value: found.value ?? unset }, setting.loses));
  const [lost] = safe;
  if (!lost || undecided(change.after, dotted.split("."))) return [];
  // One block fewer among several is not a setting turned off.
  if ((after.length > 0 || unset === false) && unsafe.length <= before.length - safe.length) return [];
  const [now] = unsafe;
  const sentence = now
    ? `Changes ${pathLabel(now.path)} from ${JSON.stringify(lost.value)} to ${JSON.stringify(now.value)}.`
    : `Removes ${pathLabel(lost.path)}, which was ${JSON.stringify(lost.value)}.`;
  return [{ ...(now ?? lost), sentence }];
}

/** An unknown or masked value on the way leaves the setting open to doubt, and doubt is no finding. */
function undecided(value: Shown | undefined, steps: string[]): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (isList(value)) return value.some((item) => undecided(item, steps));
  return !isMap(value) || (steps[0] !== undefined && undecided(value[steps[0]], steps.slice(1)));
}
