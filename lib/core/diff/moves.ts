/** Finds the objects of a state that changed address. A wrong move would hide a destroy, so doubt means no. */

import { groupBy } from "@/lib/core/lists/group-by";
import type { Instance } from "@/lib/core/terraform/model";
import { canonical, isEmpty } from "./equality";
import { contradicts, distinctiveId, identityAcrossTypes, typeFamily } from "./object-identity";

export interface Move {
  from: Instance;
  evidence: string;
}

/** For each added object that was moved, where from. */
export function findMoves(removed: Instance[], added: Instance[]): Map<Instance, Move> {
  const moves = new Map<Instance, Move>();
  if (removed.length === 0 || added.length === 0) return moves;
  const taken = new Set<Instance>();
  const pairBy = (
    evidence: string,
    evidenceOf: (instance: Instance) => string | undefined,
    kindOf = (instance: Instance): string => instance.type,
  ): void => {
    const keyOf = (instance: Instance): string | undefined => {
      const key = taken.has(instance) ? undefined : evidenceOf(instance);
      return key && `${instance.mode} ${kindOf(instance)} ${instance.deposed ?? ""} ${key}`;
    };
    const sources = groupBy(removed, keyOf);
    for (const [key, [to, ...otherTargets]] of groupBy(added, keyOf)) {
      const [from, ...otherSources] = sources.get(key) ?? [];
      if (!from || !to || otherSources.length + otherTargets.length > 0 || contradicts(from, to)) continue;
      if (from.address === to.address) continue;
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
  pairBy("it has the same id, under another name of its type", distinctiveId, typeFamily);
  pairBy("both types describe the same object", identityAcrossTypes, () => "any type");
  return moves;
}

/** Undefined for an object that holds too little to be recognised by it. */
function content(instance: Instance): string | undefined {
  const set = Object.entries(instance.attributes ?? {}).filter(([key, value]) => key !== "id" && !isEmpty(value));
  return set.length > 0 || distinctiveId(instance) ? canonical(instance.attributes) : undefined;
}
