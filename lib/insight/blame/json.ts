import * as z from "zod";
import { pathSchema, valueSchema } from "@/lib/core/terraform/schemas";
import { toPlain } from "@/lib/core/terraform/shown";
import { writeSchema } from "@/lib/insight/estate/writes";
import { pageQuery } from "@/lib/platform/http/paging";
import { appRefSchema } from "@/lib/state/apps/app-ref";
import type { BlamedAttribute, HistoryItem } from "./service";

export const resourceQuery = pageQuery.extend({
  resource: z.string().describe("An address, with ` (deposed KEY)` after it for a deposed object."),
  version: z.string().optional().describe("Default: the head."),
});

const formerApp = appRefSchema.nullable().describe("Set where the version is of an app that the resource came from.");
const moveEnd = z.object({ app: appRefSchema, address: z.string(), versionId: z.string() });

const attributeAt = z.object({ path: pathSchema, label: z.string() });

export const historyItemSchema = z.object({
  address: z.string(),
  previousAddress: z.string().nullable(),
  action: z.string(),
  version: writeSchema,
  app: formerApp,
  move: z
    .object({ from: moveEnd, to: moveEnd, certain: z.boolean().describe("False if matched only by name.") })
    .optional()
    .describe("For a move from one app to another."),
  notes: z.array(z.string()),
  attributes: z
    .array(attributeAt.extend({ op: z.string(), before: valueSchema.optional(), after: valueSchema.optional() }))
    .describe("The first few, with long values cut short. The version's diff has them in full."),
  attributeCount: z.number(),
});

export function historyItemJson({ key, attributes, move, ...item }: HistoryItem): z.infer<typeof historyItemSchema> {
  return {
    address: key,
    ...item,
    move: historyItemSchema.shape.move.parse(move),
    attributes: attributes.map(({ path, before, after, ...row }) => ({
      ...row,
      path: [...path],
      before: before === undefined ? undefined : toPlain(before),
      after: after === undefined ? undefined : toPlain(after),
    })),
  };
}

export const blameSchema = attributeAt.extend({ value: valueSchema, version: writeSchema.nullable(), app: formerApp });

export function blameJson({ path, label, value, version, app }: BlamedAttribute): z.infer<typeof blameSchema> {
  return { path: [...path], label, value: toPlain(value), version, app };
}
