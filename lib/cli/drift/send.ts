import type { SubmittedCheck } from "@/lib/review/drift/json";
import { withPrivateCopy } from "../gate/saved-plan";
import { formOf, packedPlan, sendToItsApp, UPLOAD_TIMEOUT_MS, type Upload } from "../gate/upload";
import { type PlacedPlan, render } from "../gate/workplace";
import { fromEnvironment, fromFile } from "./from-file";

type Sender = Pick<Upload, "client" | "origin" | "app">;

function post({ client, origin }: Sender, plan: Blob, fields: Record<string, unknown>): Promise<SubmittedCheck> {
  const { repository, ref, commit, pullRequest, ciUrl } = origin;
  const body = formOf(plan, { repository, ref, commit, pullRequest, ciUrl, ...fields });
  return client.request("/drift", { body, timeoutMs: UPLOAD_TIMEOUT_MS });
}

export async function sendPlanFile(job: Upload, plan: PlacedPlan): Promise<SubmittedCheck> {
  const packed = packedPlan(await withPrivateCopy(plan, (copy) => render(job.runner, plan, copy)));
  const { providers, lineage, serial } = plan;
  const fields = { providers, lineage, serial, file: { ...fromFile(plan), ...fromEnvironment(process.env) } };
  return (await sendToItsApp(job, plan, (hint) => post(job, packed, { ...fields, ...hint }))).answer;
}

export function sendPlanJson(job: Sender, json: Buffer): Promise<SubmittedCheck> {
  const isGzipped = json[0] === 0x1f && json[1] === 0x8b;
  const packed = isGzipped ? new Blob([new Uint8Array(json)]) : packedPlan(json);
  return post(job, packed, { app: job.app, file: fromEnvironment(process.env) });
}
