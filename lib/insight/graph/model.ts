/** Dependency graphs. They hold only addresses and counts. */
import * as z from "zod";
import type { Action } from "@/lib/core/diff/model";

/** The gravest first. */
export const actionOrder = [
  "unknown",
  "delete",
  "replace",
  "forget",
  "update",
  "create",
  "import",
  "move",
  "read",
] as const satisfies Action[];

/** All the instances of one resource. */
export interface Resource {
  /** Without instance keys, as Terraform records dependencies. */
  address: string;
  module: string;
  /** The key of one instance, for links. In a plan, of one that changes if any does. */
  instance: string;
  instances: number;
  /** In a plan, how many instances get each action. */
  actions: Partial<Record<Action, number>>;
  /** Leaves out what another of them already needs. */
  needs: string[];
}

export const graphQuery = z.object({
  focus: z.string().optional().describe("A resource: draws it with what it needs and what needs it."),
  open: z.string().optional().describe("The modules to expand, separated by commas, or `*` for all."),
  find: z.string().optional().describe("Lists the resources whose address holds this text."),
});

export type GraphQuery = z.infer<typeof graphQuery>;

export const planGraphQuery = graphQuery.extend({
  revision: z.coerce.number().pipe(z.int32().min(1)).optional().describe("Default: the latest."),
});

const nodeSchema = z.object({
  id: z.string().describe("The address of a resource, or of a collapsed module."),
  kind: z.enum(["resource", "module"]),
  module: z.string().describe("The module that it lies in."),
  instances: z.number(),
  actions: z.partialRecord(z.enum(actionOrder), z.number()),
});

export type GraphNode = z.infer<typeof nodeSchema>;

const listSchema = z.object({ items: z.array(nodeSchema), total: z.number() });

export type NodeList = z.infer<typeof listSchema>;

export const graphViewSchema = z.object({
  resources: z.number(),
  nodes: z.array(nodeSchema),
  edges: z.array(z.object({ from: z.string(), needs: z.string() })),
  omitted: z.number().describe("Nodes left out to keep the drawing readable."),
  focus: z
    .object({ id: z.string(), instance: z.string(), needs: listSchema, neededBy: listSchema })
    .nullable()
    .describe("Both lists go on through indirect dependencies, nearest first."),
  found: listSchema.nullable(),
});

export type GraphView = z.infer<typeof graphViewSchema>;

export function gravestAction({ actions }: Pick<GraphNode, "actions">): Action | undefined {
  return actionOrder.find((action) => actions[action]);
}
