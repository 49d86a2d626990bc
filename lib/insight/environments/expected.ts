/** Tells the differences that two environments must have from those that someone chose. Doubt means it is shown. */

import type { AttributeChange, TextLine } from "@/lib/core/diff/model";
import { groupBy } from "@/lib/core/lists/group-by";
import type { Instance } from "@/lib/core/terraform/model";
import {
  entriesOf,
  isList,
  isMap,
  isPartial,
  isSecret,
  type Path,
  type Shown,
  valueAt,
} from "@/lib/core/terraform/value";
import { type Role, roleAt } from "./roles";

type Rewrite = (text: string, role: Role) => string;
export type Rewrites = [left: Rewrite, right: Rewrite];

/** What a service gives each object by itself. */
const ASSIGNED =
  /^(id|arn|unique_id|uid|self_link|etag|generation|resource_version|fingerprint|\w+_fingerprint|version_id|owner_id|(private|public)_(ip|dns)|(private|public)_ips|ipv6_addresses|creat(e|ed|ion)_(at|date|time|timestamp)|last_(modified|updated)\w*|update(d_at|_time))$/;
/** Elsewhere, attributes of these names are chosen. */
const ALSO_ASSIGNED = new Set([
  "aws_api_gateway_rest_api.root_resource_id",
  "aws_db_instance.resource_id",
  "aws_iam_policy.policy_id",
  "aws_rds_cluster.cluster_resource_id",
  "aws_ssm_parameter.version",
]);
/** Their `etag` is the hash of what someone put in them. */
const HOLDS_CONTENT = /^aws_s3_(bucket_)?object/;
const GENERATED_ID = /^(?=.*\d)(?=.*[a-z])[a-z\d]{10,}$/i;
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

const TOKENS = /[\w-]{6,}/g;
export const AWS_ID =
  /\b((?!ami-|snap-)[a-z]+(?=-[\da-f]{17})|i|vpc|subnet|sg|igw|rtb|acl|eni|vol)-([\da-f]{17}|[\da-f]{8})\b/g;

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
    (text, role) => {
      const named = text.replace(TOKENS, (token) => ids[side].get(token) ?? token);
      const plain = (random[side] ?? []).reduce((rest, [part, mark]) => rest.replaceAll(part, mark), named);
      const anywhere = role === "setting" ? plain : plain.replace(AWS_ID, "$1-\u0000");
      return words[side](anywhere, role);
    };
  return [rewrite(0), rewrite(1)];
}

export function formOf(value: Shown | undefined, rewrite: Rewrite, path: Path): string {
  if (typeof value === "string") return JSON.stringify(rewrite(value, roleAt(path)));
  if (isPartial(value)) return JSON.stringify(rewrite(value.text, roleAt(path)));
  if (isSecret(value)) return "secret";
  if (isList(value)) return `[${value.map((item) => formOf(item, rewrite, path)).join()}]`;
  if (!isMap(value)) return JSON.stringify(value) ?? "absent";
  const entries = entriesOf(value).map(
    ([key, child]) => `${JSON.stringify(rewrite(key, "name"))}:${formOf(child, rewrite, [...path, key])}`,
  );
  return `{${entries.sort().join()}}`;
}

/** Only a resource's own attributes count. Deeper down, as among variables, an `id` is what someone chose. */
function isAssigned({ path, before, after, within }: AttributeChange, type: string): boolean {
  const inKubernetesMetadata = path.length === 3 && path[0] === "metadata" && path[1] === 0;
  const [name, ...deeper] = inKubernetesMetadata ? path.slice(2) : path;
  if (!before || !after || within || deeper.some((step) => typeof step === "string")) return false;
  if (type.startsWith("random_")) return /^(id|hex|dec|b64_\w+|result|bcrypt_hash)$/.test(String(name));
  if (ALSO_ASSIGNED.has(`${type}.${name}`)) return true;
  // Its `arn` is what the rule invokes.
  if (type === "aws_cloudwatch_event_target" && name === "arn") return false;
  if (HOLDS_CONTENT.test(type) && name === "etag") return false;
  if (name === "uid" && typeof after === "number") return false;
  return ASSIGNED.test(String(name));
}

/** Two masked values have the same form. Where they are settings, that they differ is still worth knowing. */
function sameForm({ before, after }: AttributeChange, [left, right]: Rewrites, path: Path): boolean {
  if (roleAt(path) === "setting" && (isSecret(after) || isPartial(after))) return false;
  return formOf(before, left, path) === formOf(after, right, path);
}

/** In a text that also has a real difference, only that one keeps its highlight. */
function quietLines(lines: TextLine[], [left, right]: Rewrites): TextLine[] {
  const form = ({ op, spans }: TextLine): string =>
    (op === "remove" ? left : right)(spans.map(({ text }) => text).join(""), "other");
  const formsOf = (op: TextLine["op"]): Set<string> => new Set(lines.filter((line) => line.op === op).map(form));
  const opposite = { remove: formsOf("add"), add: formsOf("remove"), same: new Set() };
  return lines.map((line) =>
    opposite[line.op].has(form(line)) ? { ...line, spans: line.spans.map(({ text }) => ({ text })) } : line,
  );
}

/** Marks the expected rows as noise. They are of a resource of some `type`, or of a named `output`. */
export function foldExpected(
  rows: AttributeChange[],
  rewrites: Rewrites,
  { type, output }: { type?: string; output?: string },
): void {
  const [left, right] = rewrites;
  const pathOf = ({ path }: AttributeChange): Path => (output === undefined ? path : [output, ...path]);
  for (const row of rows.filter(({ op }) => op === "change")) {
    if (sameForm(row, rewrites, pathOf(row)) || (type && isAssigned(row, type))) row.noise = true;
    else if (row.lines && row.lines.length > 2) row.lines = quietLines(row.lines, rewrites);
  }
  // An item or key that holds the environment's name is a removal on one side and an addition on the other.
  const sideOf = (op: "remove" | "add", rewrite: Rewrite): Map<string, AttributeChange[]> =>
    groupBy(rows, (row) => {
      if (row.op !== op) return undefined;
      const place = row.path.map((step) => (typeof step === "number" ? 0 : rewrite(step, "name")));
      return JSON.stringify([place, formOf(op === "remove" ? row.before : row.after, rewrite, pathOf(row))]);
    });
  const removed = sideOf("remove", left);
  for (const [form, added] of sideOf("add", right)) {
    for (const row of added) {
      const counterpart = removed.get(form)?.pop();
      if (counterpart) row.noise = counterpart.noise = true;
    }
  }
}
