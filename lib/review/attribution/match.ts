/** Compares a state with the plan that is meant to have led to it. */

import { objectKey } from "@/lib/core/diff/model";
import { findMoves } from "@/lib/core/diff/moves";
import { actionOf } from "@/lib/core/diff/planned-change";
import { Catalogue } from "@/lib/core/providers/catalogue";
import type { Layout } from "@/lib/core/providers/layout";
import type { ProviderSchema } from "@/lib/core/providers/model";
import type { Hasher } from "@/lib/core/secrets/model";
import type { Instance, Plan, PlannedChange, State } from "@/lib/core/terraform/model";
import { isMap, type Value } from "@/lib/core/terraform/value";
import { conforms, type Lens } from "./conform";
import type { Difference } from "./outcomes";
import { type Excuse, isFilledIn, isRewrite, withExcused } from "./provider-rewrites";

export interface MatchInput {
  plan: Pick<Plan, "changes" | "drift" | "outputs" | "unchanged">;
  /** Instances that both sides share may be left out, unless the plan changes them. */
  base: Pick<State, "instances" | "outputs">;
  result: Pick<State, "instances" | "outputs">;
  /** Decides the changes that leave no trace in the state. `unseen` did not go through the gate. */
  run: "succeeded" | "unfinished" | "unseen";
  /** Of the result's masked values, by digest. */
  skeletons?: ReadonlyMap<string, Value>;
}

export interface Mismatch extends Difference {
  sentence: string;
  expected?: Value;
  actual?: Value;
  /** Of both values. */
  layout?: Layout;
  /** What they were compared through, where the planned value may hold unknowns. */
  lens?: Lens;
}

export interface Match {
  mismatches: Mismatch[];
  /** How many of the plan's changes the state visibly holds: the evidence that this plan led to it. */
  progress: number;
  /** Addresses at which a masked value passed only because its inside is not known. */
  unchecked: string[];
}

interface Judging extends MatchInput {
  before: Map<string, Instance>;
  after: Map<string, Instance>;
  /** For comparing what is planned at this address with what the result holds. */
  lensOn(address: string): Lens;
  hasher: Hasher;
  catalogue: Catalogue;
}

type Verdict = Omit<Mismatch, "address"> | "done" | "no-trace";

function originOf(change: PlannedChange): string {
  return objectKey({ address: change.previousAddress ?? change.address, deposed: change.deposed });
}

function notApplied(sentence: string): Verdict {
  return { kind: "not-applied", sentence };
}

function judgeChange(change: PlannedChange, { before, after, run, lensOn, hasher, catalogue }: Judging): Verdict {
  const action = actionOf(change);
  const [old, stored] = [before.get(originOf(change)), after.get(objectKey(change))];
  if (action === "unknown") return "no-trace";
  if (action === "delete" || action === "forget") {
    const remains = stored ?? (change.previousAddress ? after.get(originOf(change)) : undefined);
    return remains ? notApplied("It is still in the state.") : old ? "done" : "no-trace";
  }
  if (!stored) {
    if (change.previousAddress && after.has(originOf(change))) return notApplied("It has not moved.");
    if (!old || action === "replace" || action === "create") return notApplied("It has not been created.");
    return { kind: "other-value", sentence: "It is gone, though the plan keeps it." };
  }
  if (stored.tainted && (action === "create" || action === "replace")) return notApplied("It is tainted.");
  const layout = catalogue.layout(change);
  const untouched = stored.id === before.get(objectKey(change))?.id;
  const lens = lensOn(objectKey(change));
  if (conforms(change.after, stored.attributes, lens, layout)) {
    if (!untouched) return "done";
    const believed = run === "succeeded" || (run === "unseen" && action === "update");
    return believed ? "no-trace" : notApplied("It is as it was.");
  }
  const values = { expected: change.after, actual: stored.attributes, layout, lens };
  if (untouched || conforms(change.before, stored.attributes, hasher, layout))
    return { kind: "not-applied", sentence: "It is as it was.", ...values };
  const allowing = (isExcused: Excuse): boolean =>
    conforms(withExcused(change, stored.attributes, isExcused), stored.attributes, lens, layout);
  if (allowing(isRewrite))
    return { kind: "rewritten", sentence: "These look like the provider's own defaults or stamps.", ...values };
  if (allowing((attribute) => isRewrite(attribute) || isFilledIn(attribute)))
    return {
      kind: "filled-in",
      sentence: "The plan left these unset. They may be the provider's defaults.",
      ...values,
    };
  return { kind: "other-value", sentence: "It has other values than planned.", ...values };
}

/** A provider's upgrade drops attributes and adds empty ones, and a new schema version may reshape any but the id. */
function survivingAttributes(old: Instance, stored: Instance): Value {
  const [was, is] = [old.attributes, stored.attributes];
  if (!isMap(was) || !isMap(is)) return was;
  const reshaped = (stored.schemaVersion ?? 0) > (old.schemaVersion ?? 0);
  const kept = (key: string): boolean => Object.hasOwn(was, key) && (!reshaped || key === "id");
  return Object.fromEntries(
    Object.entries(is).map(([key, value]) => [key, kept(key) ? (was[key] ?? null) : reshaped ? value : null]),
  );
}

function unplanned(sentence: string, expected?: Value, actual?: Value, layout?: Layout): Verdict {
  return { kind: "unplanned", sentence, expected, actual, layout };
}

/** An apply also stores what the plan's refresh found. */
function judgeBystander(key: string, drift: PlannedChange | undefined, judging: Judging): Verdict {
  const { before, after, plan, hasher, catalogue } = judging;
  const [old, stored] = [before.get(key), after.get(key)];
  if (old?.id === stored?.id) return "no-trace";
  const refreshed = plan.changes.length === 0 ? "done" : "no-trace";
  if (!stored) return drift?.after === null ? refreshed : unplanned("It was removed, though the plan leaves it alone.");
  if (old && old.tainted !== stored.tainted) return unplanned(`It was ${stored.tainted ? "tainted" : "untainted"}.`);
  const layout = catalogue.layout(stored);
  if (drift && conforms(drift.after, stored.attributes, hasher, layout)) return refreshed;
  if (!old) return unplanned("It was added, though the plan does not mention it.");
  const expected = survivingAttributes(old, stored);
  if (conforms(expected, stored.attributes, hasher, layout)) return "no-trace";
  return unplanned("It changed, though the plan leaves it alone.", drift?.after ?? expected, stored.attributes, layout);
}

/** A plan made just after `state mv` already shows the objects at their new addresses, so its reviewers saw them there. */
function movesAlreadyShown({ plan, before, after, hasher, catalogue }: Judging): [from: string, to: string][] {
  const shown = new Set(plan.unchanged);
  const only = (side: Map<string, Instance>, other: Map<string, Instance>): Instance[] =>
    [...side].filter(([key]) => !other.has(key)).map(([, instance]) => instance);
  const left = only(before, after).filter(({ address }) => !shown.has(address));
  const arrived = only(after, before).filter(({ address }) => shown.has(address));
  return [...findMoves(left, arrived)]
    .filter(([to, { from }]) => conforms(from.attributes, to.attributes, hasher, catalogue.layout(to)))
    .map(([to, { from }]) => [objectKey(from), objectKey(to)]);
}

function judgeObjects(judging: Judging): Map<string, Verdict> {
  const { plan, before, after } = judging;
  const verdicts = new Map<string, Verdict>();
  const changes = plan.changes.filter(({ mode }) => mode === "managed");
  for (const change of changes) verdicts.set(objectKey(change), judgeChange(change, judging));
  const excuse = (key: string, verdict: Verdict): void => void (verdicts.has(key) || verdicts.set(key, verdict));
  for (const change of [...changes, ...plan.drift]) if (change.previousAddress) excuse(originOf(change), "no-trace");
  for (const [from, to] of movesAlreadyShown(judging)) {
    excuse(from, "no-trace");
    excuse(to, "done");
  }
  const replaced = new Set(changes.filter((change) => actionOf(change) === "replace").map(({ address }) => address));
  const drift = new Map(plan.drift.map((change) => [objectKey(change), change]));
  for (const [key, { deposed, address }] of new Map([...before, ...after])) {
    if (verdicts.has(key)) continue;
    const leftOver = deposed && replaced.has(address) && !before.has(key);
    verdicts.set(
      key,
      leftOver ? notApplied("The old object has not been destroyed.") : judgeBystander(key, drift.get(key), judging),
    );
  }
  return verdicts;
}

function judgeOutputs({ plan, base, result, lensOn, hasher }: Judging): [string, Verdict][] {
  const planned = new Map(plan.outputs.map((output) => [output.name, output]));
  const valuesOf = ({ outputs }: MatchInput["base"]): Map<string, Value> =>
    new Map(outputs.map(({ name, value }) => [name, value]));
  const [before, after] = [valuesOf(base), valuesOf(result)];
  const judge = (name: string): Verdict => {
    const [output, actual] = [planned.get(name), after.get(name) ?? null];
    const old = before.get(name) ?? null;
    const untouched = conforms(old, actual, hasher);
    if (!output) return untouched ? "no-trace" : unplanned("It changed, though the plan leaves it alone.", old, actual);
    const lens = lensOn(`output.${name}`);
    if (conforms(output.after, actual, lens)) {
      // An unknown matches anything, so it is no evidence.
      return untouched || conforms(output.after, old, hasher) ? "no-trace" : "done";
    }
    if (untouched || actual === null)
      return { kind: "not-applied", sentence: "It has not been updated.", expected: output.after, actual, lens };
    return {
      kind: "other-value",
      sentence: "It has another value than planned.",
      expected: output.after,
      actual,
      lens,
    };
  };
  const names = new Set([...planned.keys(), ...before.keys(), ...after.keys()]);
  return [...names].sort().map((name) => [`output.${name}`, judge(name)]);
}

const GRAVEST_FIRST: Difference["kind"][] = ["unplanned", "other-value", "not-applied", "filled-in", "rewritten"];

/** Data sources play no part: they are read again by every plan. */
export function matchPlan(input: MatchInput, hasher: Hasher, schemas?: readonly ProviderSchema[]): Match {
  const managed = ({ instances }: MatchInput["base"]): Map<string, Instance> =>
    new Map(instances.filter(({ mode }) => mode === "managed").map((instance) => [objectKey(instance), instance]));
  const unchecked = new Set<string>();
  const lensOn = (address: string): Lens => ({
    text: (text) => hasher.text(text),
    structure: (text) => hasher.structure(text),
    skeletonOf({ digest }) {
      const skeleton = input.skeletons?.get(digest);
      if (skeleton === undefined) unchecked.add(address);
      return skeleton;
    },
  });
  const judging = {
    ...input,
    hasher,
    catalogue: new Catalogue(schemas),
    lensOn,
    before: managed(input.base),
    after: managed(input.result),
  };
  const verdicts = [...judgeObjects(judging), ...judgeOutputs(judging)];
  return {
    unchecked: [...unchecked],
    progress: verdicts.filter(
      ([, verdict]) =>
        verdict === "done" || (verdict !== "no-trace" && ["filled-in", "rewritten"].includes(verdict.kind)),
    ).length,
    mismatches: verdicts
      .flatMap(([address, verdict]) => (typeof verdict === "string" ? [] : [{ address, ...verdict }]))
      .sort((a, b) => GRAVEST_FIRST.indexOf(a.kind) - GRAVEST_FIRST.indexOf(b.kind)),
  };
}
