/** Chooses the part of a graph to draw, so that a browser never lays out thousands of nodes. */
import { groupBy } from "@/lib/core/lists/group-by";
import { moduleSteps, resourceOf } from "@/lib/core/terraform/address";
import {
  actionOrder,
  type GraphNode,
  type GraphQuery,
  type GraphView,
  gravestAction,
  type NodeList,
  type Resource,
} from "./model";
import { dropImplied } from "./resources";

const MOST_NODES = 120;
const MOST_NEIGHBOURS = 30;
const MOST_LISTED = 100;

function nodeOf({ address, module, instances, actions }: Resource): GraphNode {
  return { id: address, kind: "resource", module, instances, actions };
}

function listOf(resources: Resource[]): NodeList {
  return { items: resources.slice(0, MOST_LISTED).map(nodeOf), total: resources.length };
}

/** The outermost module around it that is not open. */
function closedModule(module: string, open: ReadonlySet<string>): string | undefined {
  if (open.has("*")) return undefined;
  const steps = moduleSteps(module);
  return steps.map((_, index) => steps.slice(0, index + 1).join(".")).find((path) => !open.has(path));
}

function moduleNode(id: string, members: Resource[]): GraphNode {
  const module = moduleSteps(id).slice(0, -1).join(".");
  const node: GraphNode = { id, kind: "module", module, instances: 0, actions: {} };
  for (const { instances, actions } of members) {
    node.instances += instances;
    for (const action of actionOrder)
      if (actions[action]) node.actions[action] = (node.actions[action] ?? 0) + actions[action];
  }
  return node;
}

/** `homes` gives the node that stands for each resource. */
function edgesBetween(nodes: GraphNode[], resources: Resource[], homes: Map<string, string>): GraphView["edges"] {
  const needs = new Map(nodes.map(({ id }) => [id, new Set<string>()]));
  for (const resource of resources) {
    const from = homes.get(resource.address) ?? resource.address;
    for (const address of resource.needs) {
      const to = homes.get(address) ?? address;
      if (to !== from && needs.has(to)) needs.get(from)?.add(to);
    }
  }
  dropImplied(needs);
  return [...needs].flatMap(([from, all]) => [...all].map((to) => ({ from, needs: to })));
}

type Drawing = Pick<GraphView, "nodes" | "edges" | "omitted" | "focus">;

function overview(resources: Resource[], open: ReadonlySet<string>): Drawing {
  const groups = groupBy(resources, ({ address, module }) => closedModule(module, open) ?? address);
  const homes = new Map([...groups].flatMap(([id, members]) => members.map(({ address }) => [address, id] as const)));
  const all = [...groups].map(([id, members]) =>
    members[0]?.address === id ? nodeOf(members[0]) : moduleNode(id, members),
  );
  const needed = groupBy(
    resources.flatMap(({ needs }) => needs),
    (address) => homes.get(address),
  );
  const gravity = (node: GraphNode): number =>
    actionOrder.length - [...actionOrder, undefined].indexOf(gravestAction(node));
  // What was just opened comes first, then what changes, then what most depends on.
  const nodes = all
    .toSorted(
      (a, b) =>
        Number(open.has(b.module)) - Number(open.has(a.module)) ||
        gravity(b) - gravity(a) ||
        (needed.get(b.id)?.length ?? 0) - (needed.get(a.id)?.length ?? 0),
    )
    .slice(0, MOST_NODES);
  return { nodes, edges: edgesBetween(nodes, resources, homes), omitted: all.length - nodes.length, focus: null };
}

/** Nearest first. */
function reachable(start: Resource, step: (resource: Resource) => Resource[]): Resource[] {
  const seen = new Set([start]);
  for (const resource of seen) for (const next of step(resource)) seen.add(next);
  return [...seen].slice(1);
}

function neighbourhood(resources: Resource[], focus: Resource): Drawing {
  const byAddress = new Map(resources.map((resource) => [resource.address, resource]));
  const links = groupBy(
    resources.flatMap((resource) => resource.needs.map((needs) => ({ resource, needs }))),
    ({ needs }) => needs,
  );
  const needs = reachable(focus, (resource) => resource.needs.flatMap((address) => byAddress.get(address) ?? []));
  const neededBy = reachable(focus, ({ address }) => links.get(address)?.map(({ resource }) => resource) ?? []);
  const drawn = [...new Set([focus, ...needs.slice(0, MOST_NEIGHBOURS), ...neededBy.slice(0, MOST_NEIGHBOURS)])];
  const nodes = drawn.map(nodeOf);
  return {
    nodes,
    edges: edgesBetween(nodes, drawn, new Map()),
    omitted: new Set([focus, ...needs, ...neededBy]).size - nodes.length,
    focus: { id: focus.address, instance: focus.instance, needs: listOf(needs), neededBy: listOf(neededBy) },
  };
}

export function viewGraph(resources: Resource[], { focus, open, find }: GraphQuery): GraphView {
  const wanted = focus && resourceOf(focus);
  const focused = resources.find(({ address }) => address === wanted);
  const text = resourceOf(find?.trim() ?? "").toLowerCase();
  return {
    resources: resources.length,
    ...(focused ? neighbourhood(resources, focused) : overview(resources, new Set(open ? open.split(",") : []))),
    found: text ? listOf(resources.filter(({ address }) => address.toLowerCase().includes(text))) : null,
  };
}
