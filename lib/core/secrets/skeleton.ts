/**
 * One digest cannot say whether a masked list or map is as planned when the plan knew only a part of it. A skeleton
 * can: it has the value's shape, with a stand-in for each key and a keyed hash for each value.
 */
import { openRaw, type RawValue } from "@/lib/core/terraform/raw";
import {
  entriesOf,
  holdsUnknown,
  isList,
  isMap,
  isSecret,
  isUnknown,
  mapOf,
  type Unmasked,
  type Value,
} from "@/lib/core/terraform/value";
import { digestOf, standIn } from "./digest";
import type { Hasher } from "./model";

/** `inner` gives the skeleton of each member. Undefined for what has none. */
function shapeOf(node: Unmasked, hasher: Hasher, inner: (member: Unmasked) => Value): Value | undefined {
  if (isList(node)) return node.map(inner);
  return isMap(node) ? mapOf(entriesOf(node).map(([key, child]) => [standIn(key, hasher), inner(child)])) : undefined;
}

function hashed(node: Unmasked, hasher: Hasher): Value {
  return node === null ? null : { $: "secret", reason: "marked", digest: digestOf(node, hasher) };
}

/** It goes only as deep as the unknowns lie. */
export function plannedSkeleton(node: Unmasked, hasher: Hasher): Value {
  if (isUnknown(node)) return { $: "unknown" };
  if (!holdsUnknown(node)) return hashed(node, hasher);
  if (isSecret(node)) return node.skeleton ?? node;
  return shapeOf(node, hasher, (member) => plannedSkeleton(member, hasher)) ?? null;
}

/** The whole skeleton of each value, and of each part of one, by its digest. */
export function skeletonsOf(values: readonly RawValue[], hasher: Hasher): Map<string, Value> {
  const skeletons = new Map<string, Value>();
  function visit(node: Unmasked): Value {
    const skeleton = shapeOf(node, hasher, visit) ?? hashed(node, hasher);
    skeletons.set(digestOf(skeleton, hasher), skeleton);
    return skeleton;
  }
  for (const value of values) visit(openRaw(value));
  return skeletons;
}
