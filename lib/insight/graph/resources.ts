/** The graph of a state's or a plan's resources. */
import type { Action } from "@/lib/core/diff/model";
import { actionOf, doesSomething } from "@/lib/core/diff/planned-change";
import { parseAddress, resourceOf } from "@/lib/core/terraform/address";
import type { Instance, Plan } from "@/lib/core/terraform/model";
import type { Resource } from "./model";

/**
 * Terraform records indirect dependencies too, which would bury the direct ones. An edge is dropped only while
 * another path stands, so what reaches what stays the same, even in a cycle.
 */
export function dropImplied(needs: Map<string, Set<string>>): void {
  const widestFirst = [...needs].sort(([, a], [, b]) => b.size - a.size);
  for (const [, direct] of widestFirst) {
    for (const via of direct) for (const further of needs.get(via) ?? []) direct.delete(further);
  }
}

function graphOf(objects: { address: string; action?: Action }[], links: [string, readonly string[]][]): Resource[] {
  const resources = new Map<string, Resource>();
  const add = (instance: string): Resource => {
    const address = resourceOf(instance);
    const module = parseAddress(address)?.module ?? "";
    const resource = resources.get(address) ?? { address, module, instance, instances: 0, actions: {}, needs: [] };
    resources.set(address, resource);
    return resource;
  };
  for (const { address, action } of objects) {
    const resource = add(address);
    resource.instances++;
    if (action) resource.actions[action] = (resource.actions[action] ?? 0) + 1;
  }
  const needs = new Map<string, Set<string>>();
  for (const [address, dependencies] of links) {
    const from = resourceOf(address);
    const direct = needs.get(from) ?? new Set();
    for (const dependency of dependencies.map(resourceOf)) if (dependency !== from) direct.add(dependency);
    needs.set(from, direct);
  }
  // A resource with no instances is not drawn, but what lies beyond it is still needed.
  for (const [from, direct] of needs) {
    for (const via of direct) if (!resources.has(via)) for (const further of needs.get(via) ?? []) direct.add(further);
    for (const via of direct) if (!resources.has(via) || via === from) direct.delete(via);
  }
  dropImplied(needs);
  return [...resources.values()].map((resource) => ({ ...resource, needs: [...(needs.get(resource.address) ?? [])] }));
}

export function stateResources(instances: Pick<Instance, "address" | "dependencies">[]): Resource[] {
  return graphOf(
    instances,
    instances.map(({ address, dependencies }) => [address, dependencies]),
  );
}

export function planResources({ changes, unchanged, dependencies }: Plan): Resource[] {
  const acting = changes.filter(doesSomething).map((change) => ({ address: change.address, action: actionOf(change) }));
  const changed = new Set(acting.map(({ address }) => resourceOf(address)));
  // A plan lists only the data sources that it has yet to read.
  const named = new Set(dependencies.flatMap(({ resource, on }) => [resource, ...on]));
  const read = [...named].filter((address) => parseAddress(address)?.mode === "data" && !changed.has(address));
  return graphOf(
    [...acting, ...[...unchanged, ...read].map((address) => ({ address }))],
    dependencies.map(({ resource, on }) => [resource, on]),
  );
}
