/** Finds the objects of a state that changed address. A wrong move would hide a destroy, so doubt means no. */

import { groupBy } from "@/lib/core/lists/group-by";
import type { Instance } from "@/lib/core/terraform/model";
import { valueAt } from "@/lib/core/terraform/value";
import { canonical, identical, isEmpty } from "./equality";

/** Some providers reuse an id, as a name or a hash of content. These attributes then tell two objects apart. */
const DISTINGUISHING = [
  ...["arn", "unique_id", "uid", "self_link", "resource_id", "filename", "region", "location", "project", "namespace"],
  ...["bucket", "create_date", "created_at", "created_date", "creation_date", "creation_timestamp"],
];

/** Ids that many unrelated objects share. */
export const PLACEHOLDER_ID = /^(.{0,2}|none|null|static|default|id|placeholder)$/i;

export interface Move {
  from: Instance;
  evidence: string;
}

/** The provider's id for the object, in canonical form. */
export function remoteId(instance: Instance): string | undefined {
  const id = valueAt(instance.attributes, ["id"]);
  return isEmpty(id) ? undefined : canonical(id);
}

export function distinctiveId(instance: Instance): string | undefined {
  const id = valueAt(instance.attributes, ["id"]);
  return typeof id === "string" && PLACEHOLDER_ID.test(id) ? undefined : remoteId(instance);
}

/** For each added object that was moved, where from. */
export function findMoves(removed: Instance[], added: Instance[]): Map<Instance, Move> {
  const moves = new Map<Instance, Move>();
  if (removed.length === 0 || added.length === 0) return moves;
  const taken = new Set<Instance>();
  const pairBy = (evidence: string, evidenceOf: (instance: Instance) => string | undefined): void => {
    const keyOf = (instance: Instance): string | undefined => {
      const key = taken.has(instance) ? undefined : evidenceOf(instance);
      return key && `${instance.mode} ${instance.type} ${instance.deposed ?? ""} ${key}`;
    };
    const sources = groupBy(removed, keyOf);
    for (const [key, [to, ...otherTargets]] of groupBy(added, keyOf)) {
      const [from, ...otherSources] = sources.get(key) ?? [];
      if (!from || !to || otherSources.length + otherTargets.length > 0 || contradicts(from, to)) continue;
      moves.set(to, { from, evidence });
      taken.add(from).add(to);
    }
  };
  pairBy("it has the same id", distinctiveId);
  pairBy("the provider gives it the same identity", ({ identity }) =>
    isEmpty(identity) ? undefined : canonical(identity),
  );
  pairBy("every attribute is the same", content);
  pairBy("its name and every attribute are the same", (instance) => {
    const attributes = content(instance);
    return attributes && JSON.stringify([instance.name, instance.key, attributes]);
  });
  return moves;
}

/** Undefined for an object that holds too little to be recognised by it. */
function content(instance: Instance): string | undefined {
  const set = Object.entries(instance.attributes ?? {}).filter(([key, value]) => key !== "id" && !isEmpty(value));
  return set.length > 0 || distinctiveId(instance) ? canonical(instance.attributes) : undefined;
}

function contradicts(from: Instance, to: Instance): boolean {
  return DISTINGUISHING.some((name) => {
    const [old, next] = [valueAt(from.attributes, [name]), valueAt(to.attributes, [name])];
    return !isEmpty(old) && !isEmpty(next) && !identical(old, next);
  });
}
