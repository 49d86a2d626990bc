/** Tells the differences that two environments must have from those that someone chose. Doubt means it is shown. */

import type { AttributeChange, TextLine } from "@/lib/core/diff/model";
import { groupBy } from "@/lib/core/lists/group-by";
import type { Instance } from "@/lib/core/terraform/model";
import { entriesOf, isList, isMap, isPartial, isSecret, type Shown, valueAt } from "@/lib/core/terraform/value";

type Rewrite = (text: string) => string;
export type Rewrites = [left: Rewrite, right: Rewrite];

/** What a service gives each object by itself. */
const ASSIGNED =
  /^(id|arn|unique_id|uid|self_link|etag|generation|resource_version|fingerprint|\w+_fingerprint|version_id|owner_id|(private|public)_(ip|dns)|(private|public)_ips|ipv6_addresses|creat(e|ed|ion)_(at|date|time|timestamp)|last_(modified|updated)\w*|update(d_at|_time))$/;
/** Attributes whose ids say what runs, not where. */
const CHOSEN = /ami|image|snapshot|version|digest|hash|sha|commit|role_definition|sku/i;
const GENERATED_ID = /^(?=.*\d)(?=.*[a-z])[a-z\d]{10,}$/i;
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

const TOKENS = /[\w-]{6,}/g;
const AWS_ID =
  /\b((?!ami-|snap-)[a-z]+(?=-[\da-f]{17})|i|vpc|subnet|sg|igw|rtb|acl|eni|vol)-([\da-f]{17}|[\da-f]{8})\b/g;
const ACCOUNTS =
  /(?<=arn:[\w-]+:[\w-]*:[\w-]*:|amazonaws\.com\/)\d{12}|\d{12}(?=\.dkr\.)|(?<=\/subscriptions\/)[\da-f-]{36}/g;

function generatedId({ attributes }: Instance): string | undefined {
  const id = valueAt(attributes, ["id"]);
  if (typeof id !== "string") return undefined;
  return id.search(AWS_ID) === 0 || UUID.test(id) || GENERATED_ID.test(id) ? id : undefined;
}

/** The random part that a `random_id` and its kin put into names. */
function randomParts({ type, attributes }: Instance): (string | undefined)[] {
  return ["hex", "id", "result"].map((name) => {
    const value = type.startsWith("random_") ? valueAt(attributes, [name]) : undefined;
    return typeof value === "string" && value.length >= 4 ? value : undefined;
  });
}

/**
 * Rewrites each side's text into a form that both share. The id of a resource stands for that resource and its
 * counterpart, so a reference to another one still differs.
 */
export function sharedForms(pairs: ReadonlyMap<Instance, Instance>, words: Rewrites): Rewrites {
  const ids = [new Map<string, string>(), new Map<string, string>()] as const;
  const random: [string, string][][] = [[], []];
  for (const [index, [right, left]] of [...pairs].entries()) {
    if (right.mode !== "managed") continue;
    const [own, other] = [generatedId(left), generatedId(right)];
    if (own && other && !ids[0].has(own) && !ids[1].has(other)) {
      ids[0].set(own, `\u0000${index}`);
      ids[1].set(other, `\u0000${index}`);
    }
    const counterparts = randomParts(right);
    for (const [position, part] of randomParts(left).entries()) {
      const counterpart = counterparts[position];
      if (!part || !counterpart) continue;
      random[0]?.push([part, `\u0000${index}`]);
      random[1]?.push([counterpart, `\u0000${index}`]);
    }
  }
  const rewrite =
    (side: 0 | 1): Rewrite =>
    (text) => {
      const named = text.replace(TOKENS, (token) => ids[side].get(token) ?? token);
      const plain = (random[side] ?? []).reduce((rest, [part, mark]) => rest.replaceAll(part, mark), named);
      return words[side](plain.replace(AWS_ID, "$1-\u0000").replace(ACCOUNTS, "\u0000"));
    };
  return [rewrite(0), rewrite(1)];
}

function formOf(value: Shown | undefined, rewrite: Rewrite): string {
  if (typeof value === "string") return JSON.stringify(rewrite(value));
  if (isPartial(value)) return JSON.stringify(rewrite(value.text));
  if (isSecret(value)) return "secret";
  if (isList(value)) return `[${value.map((item) => formOf(item, rewrite)).join()}]`;
  if (!isMap(value)) return JSON.stringify(value) ?? "absent";
  const entries = entriesOf(value).map(([key, child]) => `${formOf(key, rewrite)}:${formOf(child, rewrite)}`);
  return `{${entries.sort().join()}}`;
}

function isAssigned({ path, before, after, within }: AttributeChange, type: string | undefined): boolean {
  const name = String(path.findLast((step) => typeof step === "string"));
  if (!type || !before || !after || within || /^(tags|labels)/.test(String(path[0]))) return false;
  if (type.startsWith("random_")) return /^(id|hex|dec|b64_\w+|result)$/.test(name);
  if (type === "aws_ssm_parameter" && name === "version") return true;
  // Its `arn` is what the rule invokes.
  if (type === "aws_cloudwatch_event_target" && name === "arn") return false;
  // Deeper down, an `id` or `arn` names something that the configuration chose.
  const own = path.findLastIndex((step) => typeof step === "string") === 0 || path[0] === "metadata";
  if (own && ASSIGNED.test(name)) return true;
  const generated = (value: Shown): boolean => typeof value === "string" && GENERATED_ID.test(value);
  return name.endsWith("_id") && !CHOSEN.test(name) && generated(before) && generated(after);
}

/** In a text that also has a real difference, only that one keeps its highlight. */
function quietLines(lines: TextLine[], [left, right]: Rewrites): TextLine[] {
  const form = ({ op, spans }: TextLine): string =>
    (op === "remove" ? left : right)(spans.map(({ text }) => text).join(""));
  const formsOf = (op: TextLine["op"]): Set<string> => new Set(lines.filter((line) => line.op === op).map(form));
  const opposite = { remove: formsOf("add"), add: formsOf("remove"), same: new Set() };
  return lines.map((line) =>
    opposite[line.op].has(form(line)) ? { ...line, spans: line.spans.map(({ text }) => ({ text })) } : line,
  );
}

/** Marks the expected rows as noise. `type` is the resource's, and undefined for an output. */
export function foldExpected(rows: AttributeChange[], rewrites: Rewrites, type?: string): void {
  const [left, right] = rewrites;
  for (const row of rows.filter(({ op }) => op === "change")) {
    if (formOf(row.before, left) === formOf(row.after, right) || isAssigned(row, type)) row.noise = true;
    else if (row.lines && row.lines.length > 2) row.lines = quietLines(row.lines, rewrites);
  }
  // An item or key that holds the environment's name is a removal on one side and an addition on the other.
  const sideOf = (op: "remove" | "add", rewrite: Rewrite): Map<string, AttributeChange[]> =>
    groupBy(rows, (row) => {
      if (row.op !== op) return undefined;
      const place = row.path.map((step) => (typeof step === "number" ? 0 : rewrite(step)));
      return JSON.stringify([place, formOf(op === "remove" ? row.before : row.after, rewrite)]);
    });
  const removed = sideOf("remove", left);
  for (const [form, added] of sideOf("add", right)) {
    for (const row of added) {
      const counterpart = removed.get(form)?.pop();
      if (counterpart) row.noise = counterpart.noise = true;
    }
  }
}
