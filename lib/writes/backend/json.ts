import * as z from "zod";
import { countsSchema } from "@/lib/core/diff/schemas";
import type { RefusedWrite } from "./tables";

const count = z.int();

export const refusedWriteSchema = z.object({
  id: z.string(),
  app: z.object({ id: z.string(), key: z.string(), name: z.string(), workspace: z.string() }),
  at: z.iso.datetime(),
  actor: z.string(),
  reason: z.string(),
  size: count,
  source: z.string(),
  objectKey: z.string(),
  dismissed: z.boolean(),
  summary: z.object({
    serial: z.number().nullable(),
    resources: count.nullable(),
    counts: countsSchema.nullable(),
    changes: z.array(z.object({ action: z.string(), resource: z.string(), instances: count })),
    changesLeftOut: count,
    problem: z.string().nullable(),
  }),
});

export function refusedWriteJson(write: RefusedWrite): z.infer<typeof refusedWriteSchema> {
  const { id, appId, key, name, workspace, reason, size, objectKey, summary } = write;
  return {
    id,
    app: { id: appId, key, name, workspace },
    at: write.at.toISOString(),
    actor: write.actorName,
    reason,
    size,
    source: write.sourceId,
    objectKey,
    dismissed: write.dismissedAt !== null,
    summary,
  };
}
