/** Orders changes for reading, and folds the repetitive ones. Safe to import in a browser. */

import { groupBy } from "@/lib/core/lists/group-by";
import { moduleSteps, resourceOf } from "@/lib/core/terraform/address";
import { plural } from "@/lib/core/text/words";
import type { Action, AttributeChange, Change } from "./model";

export interface ChangeGroup {
  id: string;
  kind: "single" | "repeated" | "moved" | "noise";
  title: string;
  changes: Change[];
}

const ORDER: Action[] = ["unknown", "delete", "replace", "forget", "update", "create", "import", "move", "read"];
const MIN_REPEATS = 3;

/** What a plan will do, and what happened between two states. */
const REPEATED_WORDS: Record<Action, [string, string]> = {
  create: ["will be created with the same settings", "were added with the same settings"],
  update: ["will be updated in the same way", "were updated in the same way"],
  replace: ["will be replaced in the same way", "were replaced in the same way"],
  delete: ["will be destroyed", "were removed"],
  forget: ["will be forgotten, and not destroyed", "were forgotten"],
  import: ["will be imported", "were imported"],
  move: ["will move", "moved"],
  read: ["will be read", "were read"],
  unknown: ["have an unknown action", "have an unknown action"],
};

const INSTANCE_KEYS = /\[(\d+|"(?:[^"\\]|\\.)*")\]/g;

/** A group in a form that can be stored: a single change is its position in the list alone. */
export type Fold = number | (Omit<ChangeGroup, "changes"> & { positions: number[] });

const knownFolds = new WeakMap<Change[], Fold[]>();

function single(change: Change): ChangeGroup {
  return { id: change.key, kind: "single", title: change.key, changes: [change] };
}

export function foldPositions(changes: Change[]): Fold[] {
  const positionOf = new Map(changes.map((change, position) => [change, position]));
  return foldChanges(changes).flatMap(({ changes: members, ...group }): Fold[] => {
    const positions = members.flatMap((member) => positionOf.get(member) ?? []);
    return group.kind === "single" ? positions : [{ ...group, positions }];
  });
}

/** Spares `foldChanges` its work on this very list. */
export function rememberFolds(changes: Change[], folds: Fold[]): void {
  knownFolds.set(changes, folds);
}

function groupsFrom(changes: Change[], folds: Fold[]): ChangeGroup[] {
  const at = (position: number): Change => changes[position] as Change;
  return folds.map((fold) => {
    if (typeof fold === "number") return single(at(fold));
    const { positions, ...group } = fold;
    return { ...group, changes: positions.map(at) };
  });
}

export function foldChanges(changes: Change[], betweenEnvironments = false): ChangeGroup[] {
  const known = knownFolds.get(changes);
  if (known) return groupsFrom(changes, known);
  const left = new Set(changes);
  const take = (
    kind: ChangeGroup["kind"],
    least: number,
    keyOf: (change: Change) => string | undefined,
    titleOf: (members: Change[], key: string) => string,
  ): ChangeGroup[] =>
    [...groupBy(left, keyOf)]
      .filter(([, members]) => members.length >= least)
      .map(([key, members]) => {
        for (const member of members) left.delete(member);
        return { id: `${kind}:${members[0]?.key}`, kind, title: titleOf(members, key), changes: members };
      });

  // A signature is costly, and a change that is nearly alone in its scope needs none.
  const repeated = (keyed: boolean, suffix: string): ChangeGroup[] => {
    const scopes = groupBy(left, (change) => scopeOf(change, keyed));
    const crowded = new Set([...scopes.values()].filter((members) => members.length >= MIN_REPEATS).flat());
    const keyOf = (change: Change): string | undefined => (crowded.has(change) ? signature(change, keyed) : undefined);
    return take("repeated", MIN_REPEATS, keyOf, (members) => repeatedTitle(members, suffix, betweenEnvironments));
  };

  const noiseWords = betweenEnvironments
    ? "with only expected differences"
    : "where only null, empty or internal values differ";
  const noiseTitle = (members: Change[]): string => `${plural(members.length, "resource")} ${noiseWords}`;
  const noise = take("noise", 1, (change) => (isNoiseOnly(change) ? "noise" : undefined), noiseTitle);
  const folded = [
    ...take("moved", 2, moduleMove, (members, key) => `${plural(members.length, "resource")} moved ${key}`),
    ...repeated(false, ""),
    ...repeated(true, ", each with its own key"),
  ];
  const singles = [...left].map(single);
  // Within an action the singles come first, which puts each odd one out before the group it differs from.
  const byAction = groupBy([...singles, ...folded], (group) =>
    group.kind === "moved" ? "move" : rankOf(group.changes[0]),
  );
  return [...ORDER.flatMap((action) => byAction.get(action) ?? []), ...noise];
}

/** A data source that comes or goes destroys nothing. */
function rankOf(change: Change | undefined): Action | undefined {
  return change?.mode === "data" && change.action !== "unknown" ? "read" : change?.action;
}

function onlyNoiseRows({ action, attributes }: Change): boolean {
  return action === "update" && attributes.length > 0 && attributes.every((row) => row.noise);
}

function isNoiseOnly(change: Change): boolean {
  if (change.previousAddress || change.importing !== undefined) return false;
  return change.bookkeeping === true || (onlyNoiseRows(change) && change.notes.length === 0);
}

/** "from A to B", where an object kept its own name and only the modules around it changed. */
function moduleMove(change: Change): string | undefined {
  const { previousAddress, address, module } = change;
  if (!previousAddress || !(change.action === "move" || onlyNoiseRows(change))) return undefined;
  const local = module ? address.slice(module.length + 1) : address;
  if (previousAddress !== local && !previousAddress.endsWith(`.${local}`)) return undefined;
  const from = moduleSteps(previousAddress.slice(0, -local.length));
  const to = moduleSteps(module);
  while (from.length > 0 && from.at(-1) === to.at(-1)) {
    from.pop();
    to.pop();
  }
  return `from ${from.join(".") || "the root module"} to ${to.join(".") || "the root module"}`;
}

/** Unrelated resources fold only when they share an edit: a destroy must never hide among others. */
function scopeOf({ action, attributes, type, address }: Change, keyed: boolean): string {
  return action === "update" && attributes.length > 0 && !keyed ? type : resourceOf(address);
}

/** Equal for changes that read the same. With `keyed`, each instance's own key may stand in its values. */
function signature(change: Change, keyed: boolean): string | undefined {
  const { action, actions, mode, notes, address, previousAddress, attributes } = change;
  if (action === "unknown") return undefined;
  const head = [
    action,
    actions,
    mode,
    scopeOf(change, keyed),
    notes,
    previousAddress && resourceOf(previousAddress),
    change.importing !== undefined,
  ];
  if (action === "delete") return JSON.stringify(head);
  // In a plan these may be arguments. In a state, each new object has its own.
  const own = (row: AttributeChange): boolean =>
    !actions && action !== "update" && (row.label === "id" || row.label === "arn");
  const rows = [change.importing, ...attributes.filter((row) => !row.noise && !own(row)).map(rowSignature)];
  const key = keyed ? [...address.matchAll(INSTANCE_KEYS)].at(-1)?.[1]?.replace(/^"|"$/g, "") : undefined;
  if (keyed && !key) return undefined;
  return JSON.stringify(
    [head, rows],
    key ? (_name, node: unknown) => (typeof node === "string" ? splitAtKey(node, key) : node) : undefined,
  );
}

/** Marks where a text holds the key as a whole word. */
function splitAtKey(text: string, key: string): string {
  const parts = text.split(key);
  return parts.reduce((joined, part, index) => {
    const whole = !/[\p{L}\p{N}]$/u.test(parts[index - 1]?.slice(-2) ?? "") && !/^[\p{L}\p{N}]/u.test(part);
    return joined + (whole ? "\u0000" : key) + part;
  });
}

function rowSignature({ label, op, before, after, only, unknown, forcesReplacement }: AttributeChange): unknown[] {
  const becomesUnknown = typeof after === "object" && after !== null && "$" in after && after.$ === "unknown";

  return [label, op, becomesUnknown ? null : before, after, only, unknown, forcesReplacement];
}

function repeatedTitle(members: Change[], suffix: string, betweenEnvironments: boolean): string {
  const [first] = members as [Change];
  const resource = resourceOf(first.address);
  const subject = members.every(({ address }) => resourceOf(address) === resource)
    ? `${plural(members.length, "instance")} of ${resource}`
    : plural(members.length, `${first.type} resource`);
  if (betweenEnvironments)
    return first.action === "update" ? `The same difference on ${subject}${suffix}` : `${subject} on one side only`;
  // Only a plan's change has actions.
  return `${subject} ${REPEATED_WORDS[first.action][first.actions ? 0 : 1]}${suffix}`;
}
