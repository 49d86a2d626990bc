import * as z from "zod";
import { pathSchema, valueSchema } from "@/lib/core/terraform/schemas";
import { toPlain } from "@/lib/core/terraform/shown";
import { writeSchema } from "@/lib/insight/estate/writes";
import { pageQuery } from "@/lib/platform/http/paging";
import type { BlamedAttribute, HistoryItem } from "./service";

export const resourceQuery = pageQuery.extend({
  resource: z.string().describe("An address, with ` (deposed KEY)` after it for a deposed object."),
  version: z.string().optional().describe("Default: the head."),
});

const attributeAt = z.object({ path: pathSchema, label: z.string() });

export const historyItemSchema = z.object({
  address: z.string(),
  previousAddress: z.string().nullable(),
  action: z.string(),
  version: writeSchema,
  notes: z.array(z.string()),
  attributes: z
    .array(attributeAt.extend({ op: z.string(), before: valueSchema.optional(), after: valueSchema.optional() }))
    .describe("The first few, with long values cut short. The version's diff has them in full."),
  attributeCount: z.number(),
});

export function historyItemJson({ key, attributes, ...item }: HistoryItem): z.infer<typeof historyItemSchema> {
  return {
    address: key,
    ...item,
    attributes: attributes.map(({ path, before, after, ...row }) => ({
      ...row,
      path: [...path],
      before: before === undefined ? undefined : toPlain(before),
      after: after === undefined ? undefined : toPlain(after),
    })),
  };
}

export const blameSchema = attributeAt.extend({ value: valueSchema, version: writeSchema.nullable() });

export function blameJson({ path, label, value, version }: BlamedAttribute): z.infer<typeof blameSchema> {
  return { path: [...path], label, value: toPlain(value), version };
}
