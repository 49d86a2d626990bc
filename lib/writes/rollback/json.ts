import * as z from "zod";
import { changeJson, outputChangeJson } from "@/lib/core/report/json";
import { changeSchema, outputChangeSchema } from "@/lib/core/report/schemas";
import { revertedPlanSchema } from "./approved";
import { risks, rollbackStatuses } from "./model";
import type { Preview } from "./preview";
import type { Rollback } from "./tables";
import { warningSchema } from "./warnings";

export const rollbackSchema = z.object({
  id: z.string(),
  app: z.object({ id: z.string(), key: z.string() }),
  status: z.enum(rollbackStatuses),
  to: z.string(),
  addresses: z.array(z.string()).nullable().describe("What is restored from `to`. Null for the whole state."),
  expectedHead: z.string().nullable(),
  reason: z.string(),
  requestedBy: z.string(),
  confirmedBy: z.string().nullable(),
  versionId: z.string().nullable().describe("The version that was written."),
  serial: z.number().nullable(),
  settled: z.boolean().describe("False while the digest or the release of the locks is still owed."),
  problem: z.string().nullable(),
  createdAt: z.date(),
  stamp: z.string().describe("Changes as it progresses."),
});

export type RollbackJson = z.infer<typeof rollbackSchema>;

export function rollbackJson(rollback: Rollback): RollbackJson {
  const { id, app, status, expectedHead, reason, versionId, problem, createdAt } = rollback;
  return {
    ...{ id, status, expectedHead, reason, versionId, problem, createdAt },
    app: { id: app.id, key: app.key },
    to: rollback.toVersionId,
    addresses: rollback.ticked?.address ?? null,
    requestedBy: rollback.requester.actor.name,
    confirmedBy: rollback.confirmer?.actor.name ?? null,
    serial: status === "done" ? rollback.serial : null,
    settled: !rollback.unsettled,
    stamp: `${status} ${rollback.unsettled}`,
  };
}

export const previewSchema = z.object({
  to: z.string(),
  expectedHead: z.string().nullable(),
  addresses: z.array(z.string()).nullable().describe("What would be restored. Null for the whole state."),
  comparedWith: z
    .string()
    .describe(
      "The version that stands for what exists: the newest readable one that no rollback wrote, or the head if addresses are given.",
    ),
  orphaned: z.array(z.string()),
  resurrected: z.array(z.string()),
  importBlocks: z.string(),
  revertedSecrets: z.array(z.object({ address: z.string(), attributes: z.array(z.string()) })),
  revertedPlans: z.array(revertedPlanSchema).describe("Approved plans whose changes this takes out of the state."),
  stalePlans: z.array(z.object({ id: z.string(), title: z.string() })),
  warnings: z.array(warningSchema),
  confirmations: z.array(z.enum(risks)).describe("Fields that the request must set to true."),
  secondOperator: z.boolean(),
  refusal: z.object({ code: z.string(), message: z.string() }).nullable().describe("Why this rollback cannot be done."),
  changes: z.array(changeSchema),
  outputs: z.array(outputChangeSchema),
});

/** A target that cannot be read is refused, so that it never passes for one that changes nothing. */
export function previewJson({ effects, obstacle, head, target, part, risks }: Preview): z.infer<typeof previewSchema> {
  if (!effects || obstacle?.kind === "invalid") throw obstacle;
  const { orphaned, resurrected, importBlocks, revertedSecrets, stalePlans, warnings, secondOperator, diff } = effects;
  return {
    to: target.id,
    expectedHead: head?.id ?? null,
    addresses: part?.addresses ?? null,
    comparedWith: effects.lastApplied.id,
    revertedPlans: effects.revertedPlans,
    ...{ orphaned, resurrected, importBlocks, revertedSecrets, stalePlans, warnings, secondOperator },
    confirmations: risks,
    refusal: obstacle ? { code: obstacle.code, message: obstacle.message } : null,
    changes: diff.changes.map(changeJson),
    outputs: diff.outputs.map(outputChangeJson),
  };
}
