/** Everything that a diff lists, in one shape and in display order. Worked out once for each diff. */

import { foldChanges } from "@/lib/core/diff/fold";
import {
  type AttributeChange,
  type Change,
  type Diff,
  type OutputChange,
  objectKey,
  type PlanComparison,
} from "@/lib/core/diff/model";
import type { AssessedDiff, Finding } from "@/lib/core/findings/model";
import type { Trace } from "@/lib/core/terraform/trace";
import { entriesOf, isMap } from "@/lib/core/terraform/value";
import { type Mark, type Section, type Severity, sections } from "./model";
import { keyText } from "./text";

export const severities: readonly Severity[] = ["high", "medium", "low"];

export interface Item {
  section: Section;
  change: Change;
  mark: Mark;
  /** The gravest first. */
  findings: readonly Finding[];
  /** For a change that a plan will make. */
  trace?: Trace<string>;
}

export interface Group {
  key: string;
  title: string;
  isRepeated: boolean;
  size: number;
  members: Item[];
}

export type Slot = Item | Group;

export interface Catalogue {
  slots: Record<Section, Slot[]>;
  items: Record<Section, Map<string, Item>>;
  findings: Finding[];
}

export function isGroup(slot: Slot): slot is Group {
  return "members" in slot;
}

export function membersOf(slot: Slot): Item[] {
  return isGroup(slot) ? slot.members : [slot];
}

export function planOf(diff: Diff | AssessedDiff): AssessedDiff | undefined {
  return "findings" in diff ? diff : undefined;
}

/** Only a comparison of environments has a summary. */
function comparesEnvironments(diff: Diff): boolean {
  return "summary" in diff;
}

export function bySection<T>(make: (section: Section) => T): Record<Section, T> {
  return Object.fromEntries(sections.map((section) => [section, make(section)])) as Record<Section, T>;
}

/** Remembers `derive` for as long as its argument lives. */
export function memoise<K extends object, V>(derive: (key: K) => V): (key: K) => V {
  const known = new WeakMap<K, V>();
  return (key) => {
    if (!known.has(key)) known.set(key, derive(key));
    return known.get(key) as V;
  };
}

function markOf({ action, actions = [] }: Change): Mark {
  if (action === "unknown") return action;
  if (actions.includes("create") && actions.includes("forget")) return "create-then-forget";
  return action === "replace" && actions[0] === "create" ? "create-then-delete" : action;
}

/** Something that is not a resource, but is drawn like one. */
function standIn(address: string, attributes: AttributeChange[], rest: Partial<Change> = {}): Change {
  const identity = { key: address, address, module: "", mode: "managed", type: "", name: "", provider: "" } as const;
  return { ...identity, action: "update", notes: [], attributes, before: null, after: null, ...rest };
}

function outputRows({ name, attributes }: OutputChange): AttributeChange[] {
  const rows: AttributeChange[] = attributes.length > 0 ? attributes : [{ path: [], label: "", op: "change" }];
  return rows.map((row) => {
    const inner = row.path.length === 0 ? "" : row.label.replace(/^(?!\[)/, ".");
    return { ...row, path: [name, ...row.path], label: keyText(name) + inner };
  });
}

function namedChanges(key: string, outputs: OutputChange[] = []): Change[] {
  if (outputs.length === 0) return [];
  const notes = outputs.flatMap(({ name, action, note }) => {
    if (action === "unknown")
      return `Statehouse does not know the action planned for ${keyText(name)}. Check it in the text plan.`;
    return note ? `${keyText(name)}: ${note}` : [];
  });
  return [standIn(key, outputs.flatMap(outputRows), { notes })];
}

/** The key of the one change that stands for all of a diff's outputs. No resource can have it. */
export const OUTPUTS_KEY = "outputs";

export const outputsAsChange = memoise((outputs: OutputChange[]): Change[] => namedChanges(OUTPUTS_KEY, outputs));

function invocationChange(invocation: AssessedDiff["invocations"][number], repeat: number): Change {
  const { address, type, trigger, config, deferredBecause } = invocation;
  const settings = isMap(config) ? entriesOf(config) : [["config", config] as const];
  const rows = settings
    .filter(([, value]) => value !== null)
    .map(([name, after]): AttributeChange => ({ path: [name], label: keyText(name), op: "add", after }));
  const notes = [`Trigger: ${trigger}`, ...(deferredBecause ? [`Deferred: ${deferredBecause}`] : [])];
  return standIn(address, rows, { key: repeat === 1 ? address : `${address} (${repeat})`, type, notes });
}

/** One action may be invoked several times, and each needs a key of its own. */
function invocationChanges(plan: AssessedDiff | undefined): Change[] {
  const seen = new Map<string, number>();
  return (plan?.invocations ?? []).map((invocation) => {
    const repeat = (seen.get(invocation.address) ?? 0) + 1;
    seen.set(invocation.address, repeat);
    return invocationChange(invocation, repeat);
  });
}

export const catalogueOf = memoise((diff: Diff | AssessedDiff): Catalogue => {
  const plan = planOf(diff);
  const comparison: Diff & Partial<PlanComparison> = diff;
  const findings = severities.flatMap(
    (severity) => plan?.findings.filter((found) => found.severity === severity) ?? [],
  );
  const findingsByKey = new Map<string, Finding[]>();
  for (const finding of findings) {
    const key = objectKey(finding);
    if (!findingsByKey.get(key)?.push(finding)) findingsByKey.set(key, [finding]);
  }

  const items = bySection(() => new Map<string, Item>());
  const list = (section: Section, changes: readonly Change[]): Item[] =>
    changes.map((change) => {
      const judged = section === "changes" || section === "invocations";
      const mark = section === "invocations" ? "invoke" : markOf(change);
      const item: Item = { section, change, mark, findings: (judged && findingsByKey.get(change.key)) || [] };
      if (section === "changes" || section === "deferred") item.trace = plan?.trace;
      items[section].set(change.key, item);
      return item;
    });

  const deferred = (plan?.deferred ?? []).map(({ deferredBecause, ...change }) => ({
    ...change,
    notes: [`Deferred: ${deferredBecause}`, ...change.notes],
  }));
  const drift = (wanted: boolean): Change[] => plan?.drift.filter(({ relevant }) => relevant === wanted) ?? [];
  const slots = {
    changes: foldChanges(diff.changes, comparesEnvironments(diff)).flatMap(({ id, kind, title, changes }): Slot[] => {
      const members = list("changes", changes);
      return kind === "single"
        ? members
        : [{ key: `group:${id}`, title, isRepeated: kind === "repeated", size: members.length, members }];
    }),
    outputs: list("outputs", outputsAsChange(diff.outputs)),
    "variable-changes": list("variable-changes", namedChanges("variables", comparison.variableChanges)),
    "invocation-changes": list("invocation-changes", namedChanges("actions", comparison.invocationChanges)),
    invocations: list("invocations", invocationChanges(plan)),
    deferred: list("deferred", deferred),
    drift: list("drift", drift(true)),
    "other-drift": list("other-drift", drift(false)),
  };
  return { slots, items, findings };
});
