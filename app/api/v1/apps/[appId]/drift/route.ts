import { editSchedule } from "@/lib/review/drift/edit-schedule";
import { checkMeta, checkUpload, driftJson, driftSummary, scheduleEdit } from "@/lib/review/drift/json";
import { attributesOfDrift, getDrift, getDriftSummary, summaryOf } from "@/lib/review/drift/service";
import { submitCheck } from "@/lib/review/drift/submit";
import { readUpload } from "@/lib/review/plans/request";
import { route } from "@/lib/server/routes/route";

export const GET = route({ summary: "Get an app's drift", response: driftJson }, async ({ context, param }) => {
  const drift = await getDrift(context, param("appId"));
  return {
    ...summaryOf(context.runtime, drift),
    attributes: attributesOfDrift(drift),
    notCounted: drift.check?.aside ?? [],
  };
});

export const POST = route({ summary: "Record a drift check", query: checkMeta, ...checkUpload }, async (input) => {
  const { bytes, meta } = await readUpload(input, checkMeta);
  return submitCheck(input.context, input.param("appId"), bytes, meta);
});

export const PATCH = route(
  { summary: "Say how often an app's drift is checked", body: scheduleEdit, response: driftSummary },
  async ({ context, param, body }) => {
    await editSchedule(context, param("appId"), body);
    return getDriftSummary(context, param("appId"));
  },
);
