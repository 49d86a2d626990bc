/** What would make a state wrong if only some of its instances went back. Pure. */
import { canonical } from "@/lib/core/diff/equality";
import { objectKey } from "@/lib/core/diff/model";
import { findMoves } from "@/lib/core/diff/moves";
import {
  BORROWS_IDENTITY,
  contradicts,
  distinctiveId,
  identityAcrossTypes,
  isAnotherObject,
  typeFamily,
} from "@/lib/core/diff/object-identity";
import { realObject } from "@/lib/core/diff/real-object";
import { Proof, recognitionOf } from "@/lib/core/diff/recognition";
import { groupBy } from "@/lib/core/lists/group-by";
import { formatAddress, moduleSteps, parseAddress } from "@/lib/core/terraform/address";
import type { Instance } from "@/lib/core/terraform/model";
import { entriesOf, isMap, valueAt } from "@/lib/core/terraform/value";
import { keyOfStep, withoutKey } from "./selection";

export interface Twins {
  restored: string;
  /** Where the same object is in the state that would be written. */
  other: string;
  /** Otherwise they share only a name, which two objects can. */
  certain: boolean;
}

/** Each is equal for two records only if they are of one object. One made again under its old ARN counts as the same. */
function proofsOf(instance: Instance): string[] {
  if (instance.mode !== "managed" || BORROWS_IDENTITY.test(instance.type)) return [];
  const recognition = recognitionOf({ ...instance, deposed: undefined });
  return [
    realObject({ ...instance, type: typeFamily(instance) }),
    identityAcrossTypes(instance),
    recognition.endsWith(` ${Proof.unique}`) && recognition,
  ].filter((proof) => typeof proof === "string");
}

function nameOf(instance: Instance): string | undefined {
  const id = instance.mode === "managed" && !BORROWS_IDENTITY.test(instance.type) && distinctiveId(instance);
  return id ? `${typeFamily(instance)} ${id}` : undefined;
}

const NAMES_A_PARENT = /(^|_)(name|id|arn)$/;

/** A name can be unique only within an account or a parent, as a Lambda permission's is within its function. */
function mayLieElsewhere(a: Instance, b: Instance): boolean {
  if (a.providerAlias !== b.providerAlias) return true;
  return (isMap(a.attributes) ? entriesOf(a.attributes) : []).some(([name, value]) => {
    const other = valueAt(b.attributes, [name]);
    return name !== "id" && NAMES_A_PARENT.test(name) && value && other && canonical(value) !== canonical(other);
  });
}

/** Those of `these` whose object `those` does not have in the same place. */
export function notHeldBy(these: readonly Instance[], those: readonly Instance[]): Instance[] {
  const places = new Map(those.map((instance) => [objectKey(instance), instance]));
  return these.filter((instance) => {
    const other = places.get(objectKey(instance));
    return !other || isAnotherObject(other, instance);
  });
}

/** More namesakes than this are not compared, since an id that so many share names no object. */
const MOST_NAMESAKES = 50;

/**
 * `returning` come back to the state, `result` is all that could be their twins, and `newcomers` are those of it that the
 * older version lacks. Two records that stood side by side in the older version take proof to be called one object.
 */
export function findTwins(returning: Instance[], result: Instance[], newcomers: Instance[]): Twins[] {
  const proved = groupBy(
    result.flatMap((instance) => proofsOf(instance).map((proof) => ({ proof, instance }))),
    ({ proof }) => proof,
  );
  const named = groupBy(newcomers, nameOf);
  const managed = (all: Instance[]): Instance[] =>
    all.filter(({ mode, type }) => mode === "managed" && !BORROWS_IDENTITY.test(type));
  const movedTo = new Map([...findMoves(managed(returning), managed(newcomers))].map(([to, { from }]) => [from, to]));
  return returning.flatMap((instance): Twins[] => {
    const isElsewhere = ({ address }: Instance): boolean => address !== instance.address;
    const restored = instance.address;
    for (const proof of proofsOf(instance)) {
      const twin = proved.get(proof)?.find((held) => isElsewhere(held.instance));
      if (twin) return [{ restored, other: twin.instance.address, certain: true }];
    }
    const alike = (named.get(nameOf(instance) ?? "") ?? [])
      .slice(0, MOST_NAMESAKES)
      .concat(movedTo.get(instance) ?? [])
      .filter((other) => isElsewhere(other) && !contradicts(instance, other));
    const same = alike.find((other) => !mayLieElsewhere(instance, other));
    const other = same ?? alike[0];
    return other ? [{ restored, other: other.address, certain: same !== undefined }] : [];
  });
}

export type Repetition = "count" | "for_each" | "neither";

export interface MixedKeys {
  /** The resource, or the call of a module. */
  block: string;
  restored: Repetition;
  current: Repetition;
}

function repetitionOf(key: string | number | undefined): Repetition {
  return key === undefined ? "neither" : typeof key === "number" ? "count" : "for_each";
}

function blocksOf(address: string): [block: string, repetition: Repetition][] {
  const parts = parseAddress(address);
  if (!parts) return [];
  let parent = "";
  const calls = moduleSteps(parts.module).map((step): [string, Repetition] => {
    const block = parent + withoutKey(step);
    parent += `${step}.`;
    return [block, repetitionOf(keyOfStep(step))];
  });
  return [...calls, [formatAddress({ ...parts, key: undefined }), repetitionOf(parts.key)]];
}

/** `added` are the addresses that the head lacks, and `kept` those of the head that stay. */
export function findMixedKeys(added: readonly string[], kept: readonly string[]): MixedKeys[] {
  const inUse = new Map<string, Set<Repetition>>();
  for (const [block, repetition] of kept.flatMap(blocksOf))
    inUse.set(block, (inUse.get(block) ?? new Set<Repetition>()).add(repetition));
  const mixed = new Map<string, MixedKeys>();
  for (const [block, restored] of added.flatMap(blocksOf)) {
    const used = inUse.get(block);
    const [current] = used ?? [];
    if (current && !used?.has(restored)) mixed.set(block, { block, restored, current });
  }
  return [...mixed.values()];
}
