import * as z from "zod";
import { countsSchema } from "@/lib/core/diff/schemas";
import { unjudgedSchema } from "@/lib/core/findings/schemas";
import type { Context } from "@/lib/platform/runtime/context";
import { authorsField } from "@/lib/review/authors/json";
import { changeSetPath } from "@/lib/review/membership/links";
import { qualifierSchema } from "@/lib/state/apps/json";
import { planPath } from "./links";
import { planResults, planStatuses } from "./model";
import { reasonsFor } from "./outdated";
import { standingSchema } from "./review-json";
import { staleByOf, staleBySchema } from "./stale-write";
import type { PlanDetail } from "./store";
import type { Revision } from "./tables";

const optionalText = z.string().nullable();

const revisionSchema = z.object({
  revision: z.int(),
  uploader: z.string(),
  uploadedAt: z.string(),
  commit: optionalText,
  ciUrl: optionalText,
  sha256: optionalText.describe("Of the plan file. Null when the revision is not bound to one."),
  base: z.object({
    kind: z
      .enum(["assumed", "confirmed", "mismatch", "external"])
      .describe("`external`: the state cannot be read, so the plan is bound to its file alone."),
    versionId: optionalText,
    serial: z.number().nullable(),
    lineage: optionalText,
  }),
  errored: z.boolean(),
  noChanges: z.boolean().describe("It changes nothing, and so needs no approval."),
  terraformVersion: optionalText,
  providers: z
    .record(z.string(), z.string())
    .nullable()
    .describe("Versions by source address, if a plan file gave them."),
  counts: countsSchema,
  findingCounts: z.object({ high: z.int(), medium: z.int(), low: z.int() }),
  unjudged: unjudgedSchema,
});

export const authoredRevisionSchema = revisionSchema.extend(authorsField);

export const planSchema = revisionSchema.extend({
  id: z.string(),
  url: z.string(),
  status: z.enum(planStatuses),
  result: z.enum(planResults).nullable().describe("How the stored state compares with the plan, once that is known."),
  latestRevision: z.int(),
  app: z.object({
    id: z.string(),
    key: z.string(),
    name: z.string(),
    workspace: z.string(),
    qualifier: qualifierSchema,
    source: z.string(),
  }),
  title: z.string(),
  description: z.string(),
  author: z.string(),
  ref: optionalText,
  changeSet: z.object({ id: z.string(), url: z.string() }).nullable().describe("Null without a `ref`."),
  pullRequest: optionalText,
  createdAt: z.string(),
  updatedAt: z.string(),
  standing: standingSchema,
  staleBy: staleBySchema,
});

export type RevisionJson = z.infer<typeof revisionSchema>;
export type AuthoredRevision = z.infer<typeof authoredRevisionSchema>;
export type PlanSummary = z.infer<typeof planSchema>;

export function revisionJson(row: Revision): RevisionJson {
  const { revision, uploader, commit, ciUrl, errored, terraformVersion, counts, findingCounts } = row;
  return {
    revision,
    uploader,
    uploadedAt: row.createdAt.toISOString(),
    commit,
    ciUrl,
    sha256: row.fileSha256,
    base: { kind: row.base, versionId: row.baseVersionId, serial: row.baseSerial, lineage: row.baseLineage },
    errored,
    noChanges: row.noChanges,
    terraformVersion,
    providers: row.providers,
    counts,
    findingCounts,
    unjudged: row.unjudged,
  };
}

/** `status` and `standing` are always those of the latest revision. */
export function planSummary({ runtime, actor }: Context, detail: PlanDetail, revision = detail.revision): PlanSummary {
  const { plan, app, standing } = detail;
  const { id, title, description, author, ref, pullRequest, changeSetId } = plan;
  return {
    id,
    url: runtime.settings.url + planPath(id),
    status: standing.status,
    result: plan.result,
    ...revisionJson(revision),
    latestRevision: plan.revision,
    app: {
      id: app.id,
      key: app.key,
      name: app.name,
      workspace: app.workspace,
      qualifier: app.qualifier,
      source: app.sourceId,
    },
    title,
    description,
    author,
    ref,
    changeSet: changeSetId ? { id: changeSetId, url: runtime.settings.url + changeSetPath(changeSetId) } : null,
    pullRequest,
    createdAt: plan.createdAt.toISOString(),
    updatedAt: plan.updatedAt.toISOString(),
    standing: { ...standing, reasons: reasonsFor(actor, detail) },
    staleBy: staleByOf(actor, detail),
  };
}
