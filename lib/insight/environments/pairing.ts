/** Lines up the resources of two apps. */
import { groupBy } from "@/lib/core/lists/group-by";
import { formatAddress, moduleSteps } from "@/lib/core/terraform/address";
import type { Instance } from "@/lib/core/terraform/model";

type Rewrite = (text: string) => string;

/** The address under only its innermost modules. */
function tail(instance: Instance, modules: number): string {
  const steps = moduleSteps(instance.module);
  return formatAddress({ ...instance, module: steps.slice(Math.max(0, steps.length - modules)).join(".") });
}

/** Gives the counterpart in `left` of each instance of `right` that has one. Where two would fit, neither is taken. */
export function pairInstances(
  left: readonly Instance[],
  right: readonly Instance[],
  [leftWords, rightWords]: [Rewrite, Rewrite],
): Map<Instance, Instance> {
  const pairs = new Map<Instance, Instance>();
  const taken = new Set<Instance>();
  const pairBy = (nameOf: (instance: Instance, words: Rewrite) => string): void => {
    const group = (side: readonly Instance[], words: Rewrite): Map<string, Instance[]> =>
      groupBy(side, (instance) =>
        taken.has(instance) ? undefined : `${instance.type} ${instance.deposed ?? ""} ${nameOf(instance, words)}`,
      );
    const candidates = group(left, leftWords);
    for (const [name, [own, ...others]] of group(right, rightWords)) {
      const [counterpart, ...rivals] = candidates.get(name) ?? [];
      if (!own || !counterpart || others.length + rivals.length > 0) continue;
      pairs.set(own, counterpart);
      taken.add(own).add(counterpart);
    }
  };
  pairBy(({ address }) => address);
  const depth = [...left, ...right].reduce((most, { module }) => Math.max(most, moduleSteps(module).length), 0);
  for (let modules = depth; modules >= 0; modules--) pairBy((instance, words) => words(tail(instance, modules)));
  // `count = 1` on one side only.
  pairBy((instance, words) => words(tail({ ...instance, key: instance.key === 0 ? undefined : instance.key }, 0)));
  return pairs;
}
