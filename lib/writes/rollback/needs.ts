/** What a restored resource depended on and would not find in the state. Pure. */
import { groupBy } from "@/lib/core/lists/group-by";
import { moduleSteps, resourceOf } from "@/lib/core/terraform/address";
import type { Instance } from "@/lib/core/terraform/model";
import { valueAt } from "@/lib/core/terraform/value";
import { withoutKey } from "./selection";

export interface Needs {
  /** The restored instances that lack something. */
  dependents: string[];
  /** Instances that the older version has, and so can be restored with them. */
  lost: string[];
  /** Resources that neither version has. */
  absent: string[];
}

/** Each module instance that an address lies in, outermost first, after the root. */
function scopesOf(module: string): string[] {
  const steps = moduleSteps(module);
  return ["", ...steps.map((_, at) => steps.slice(0, at + 1).join("."))];
}

/** A dependency has no keys. It means the instances within the modules that it shares with its dependent. */
function scopeOf({ module }: Instance, dependency: string): string {
  const theirs = moduleSteps(dependency);
  const steps = moduleSteps(module);
  const apart = steps.findIndex((step, at) => withoutKey(step) !== theirs[at]);
  return steps.slice(0, apart < 0 ? undefined : apart).join(".");
}

function placesOf({ address, module }: Pick<Instance, "address" | "module">): string[] {
  return scopesOf(module).map((scope) => `${resourceOf(address)} ${scope}`);
}

function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

/** How a dependent shows which one of many instances it uses: by having its key, or by holding its id or ARN. */
function handlesOf(
  { key, attributes }: Instance,
  texts = [valueAt(attributes, ["id"]), valueAt(attributes, ["arn"])],
): string[] {
  const held = texts.flatMap((text) => (typeof text === "string" && text !== "" ? [`text ${text}`] : []));
  return key === undefined ? held : [...held, `key ${JSON.stringify(key)}`];
}

/** `present` is what the state would hold, under its old address too if it has moved. `lost` is the rest of the older one. */
export function findNeeds(
  restored: readonly Instance[],
  present: readonly Pick<Instance, "address" | "module">[],
  lost: readonly Instance[],
): Needs {
  const held = new Set(present.flatMap(placesOf));
  const entries = lost.flatMap((instance) =>
    placesOf(instance).flatMap((place) =>
      ["all", ...handlesOf(instance)].map((handle) => ({ name: `${place} ${handle}`, address: instance.address })),
    ),
  );
  const lostAt = groupBy(entries, ({ name }) => name);
  const [dependents, wanted, absent] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const instance of restored) {
    let handles: string[] | undefined;
    for (const dependency of instance.dependencies) {
      // Every plan reads a data source again.
      if (/^(module\.[^.]+\.)*(data|ephemeral)\./.test(dependency)) continue;
      const place = `${dependency} ${scopeOf(instance, dependency)}`;
      if (!lostAt.has(`${place} all`)) {
        if (held.has(place)) continue;
        absent.add(dependency);
        dependents.add(instance.address);
        continue;
      }
      handles ??= handlesOf(instance, textsIn(instance.attributes));
      const names = (held.has(place) ? handles : ["all"]).map((handle) => `${place} ${handle}`);
      for (const name of names.filter((name) => lostAt.has(name))) {
        wanted.add(name);
        dependents.add(instance.address);
      }
    }
  }
  const addresses = [...wanted].flatMap((name) => lostAt.get(name) ?? []).map(({ address }) => address);
  return { dependents: [...dependents], lost: [...new Set(addresses)], absent: [...absent] };
}
