import * as z from "zod";
import { refusedSummarySchema } from "./summary";
import type { RefusedWrite } from "./tables";

export const refusedWriteSchema = z.object({
  id: z.string(),
  app: z.object({ id: z.string(), key: z.string(), name: z.string(), workspace: z.string() }),
  at: z.iso.datetime(),
  actor: z.string(),
  reason: z.string(),
  size: z.int(),
  source: z.string(),
  objectKey: z.string(),
  dismissed: z.boolean(),
  summary: refusedSummarySchema,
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
