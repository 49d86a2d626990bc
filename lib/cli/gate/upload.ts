/** Sends one plan for review. */

import { relative, sep } from "node:path";
import { gzipSync } from "node:zlib";
import type { Report } from "@/lib/core/checks/report";
import { isExternal } from "@/lib/core/terraform/external-state";
import { appLabel } from "@/lib/core/terraform/workspace";
import { objectKeyOf } from "@/lib/platform/storage/backends";
import type { BackendTarget } from "@/lib/platform/storage/port/target";
import type { Stack } from "@/lib/review/plans/external-apps";
import type { PlanSummary } from "@/lib/review/plans/json";
import { type Client, ClientError } from "../support/client";
import { gitRootOf } from "./checkout";
import { say } from "./output";
import { targetOf, withPrivateCopy } from "./saved-plan";
import { sourceTrace } from "./source-trace";
import { stackOf } from "./stack";
import type { SubmitOrigin } from "./submission";
import type { Runner } from "./tool";
import { type PlacedPlan, render, terragruntUnit, unitsNeededBy } from "./workplace";

export const UPLOAD_TIMEOUT_MS = 600_000;

export interface Upload {
  client: Client;
  runner: Runner;
  origin: SubmitOrigin;
  app?: string;
  description?: string;
  /** More follow, and then the end of the submit. */
  batch?: true;
  reports?: ReadonlyMap<PlacedPlan, Report[]>;
}

interface AppHint {
  key?: string;
  source?: string;
  app?: string;
  stack?: Stack;
}

function hintFor(client: Client, target: BackendTarget): Promise<AppHint> | AppHint {
  if (target.name) return client.request<AppHint>("/applies/backend", { query: { name: target.name } });
  return { key: objectKeyOf(target), source: target.bucket };
}

export function packedPlan(rendered: Uint8Array): Blob {
  return new Blob([gzipSync(rendered, { level: 1 })]);
}

export function formOf(plan: Blob, fields: Record<string, unknown>, reports: Report[] = []): FormData {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) {
    if (value !== undefined) form.set(name, typeof value === "string" ? value : JSON.stringify(value));
  }
  form.set("plan", plan, "plan.json.gz");
  for (const report of reports) form.append("check", new Blob([JSON.stringify(report)]), "report.json");
  return form;
}

/** Within a repository a unit is known by its path there, which is the same on every runner. */
async function graphOf({ runner, origin }: Upload, plan: PlacedPlan): Promise<{ unit?: string; unitNeeds?: string }> {
  const { unit } = plan;
  if (!unit) return {};
  const root = origin.repository ? gitRootOf(unit) : undefined;
  const nameOf = (folder: string): string => (root ? relative(root, folder) || "." : folder).replaceAll(sep, "/");
  try {
    return { unit: nameOf(unit), unitNeeds: (await unitsNeededBy(runner, unit)).map(nameOf).join("\n") };
  } catch (error) {
    if (terragruntUnit(plan) || runner.signal) throw error;
    say(`It is submitted without Terragrunt's order of apply. ${(error as Error).message}`);
    return {};
  }
}

/** The backend in the file is surest. Failing that, --app alone or the lineage finds the app, or else it is external. */
export async function sendToItsApp<Answer>(
  { client, origin, app }: Pick<Upload, "client" | "origin" | "app">,
  plan: PlacedPlan,
  send: (hint: AppHint & Partial<BackendTarget>) => Promise<Answer>,
): Promise<{ answer: Answer; byBackend: boolean }> {
  const target = targetOf(plan, client.url);
  const own = await hintFor(client, target);
  if (own.key) {
    const { backend, lockStore } = plan.target;
    try {
      return { answer: await send({ ...own, app, backend, lockStore }), byBackend: true };
    } catch (error) {
      if (!(error instanceof ClientError && error.status === 404)) throw error;
    }
  }
  return { answer: await send({ app, stack: stackOf(target, plan, origin.repository) }), byBackend: false };
}

export async function uploadPlan(job: Upload, plan: PlacedPlan): Promise<PlanSummary> {
  const { client, runner, origin, description, batch } = job;
  const rendered = await withPrivateCopy(plan, (copy) => render(runner, plan, copy));
  const graph = await graphOf(job, plan);
  const { sha256, sourceDigest, sourceOutline, providers, lineage, serial } = plan;
  const meta = {
    sha256,
    sourceDigest,
    sourceOutline,
    sourceTrace: await sourceTrace(plan, rendered, origin),
    providers,
    lineage,
    serial,
    description,
    batch,
    ...graph,
    ...origin,
  };
  const packed = packedPlan(rendered);
  const { answer: submitted, byBackend } = await sendToItsApp<PlanSummary>(job, plan, (hint) =>
    client.request("/plans", {
      body: formOf(packed, { ...meta, ...hint }, job.reports?.get(plan)),
      timeoutMs: UPLOAD_TIMEOUT_MS,
    }),
  );
  if (byBackend) return submitted;
  const name = appLabel(submitted.app);
  say(
    isExternal(submitted.app)
      ? `Statehouse cannot read the ${plan.target.backend} backend of ${name}. Only ${plan.path} can be applied once it is approved, but the result will not be checked.`
      : `The backend in ${plan.path} is not that of ${name}, so it can be reviewed, but \`plan apply\` will refuse it.`,
  );
  return submitted;
}
