import { noCounts } from "@/lib/core/diff/objects";
import { diffSchema } from "@/lib/core/report/schemas";
import { diffAnswer } from "@/lib/platform/diffs/reading";
import { driftPart } from "@/lib/review/drift/json";
import { getDrift } from "@/lib/review/drift/service";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  { summary: "Get what changed outside Terraform, or what is not yet applied", query: driftPart, response: diffSchema },
  async ({ context, param, query: { part } }) => {
    const diff = (await getDrift(context, param("appId")))[part];
    const notices = [{ level: "warning" as const, code: "not-known", message: "No check of this app has told this." }];
    return diffAnswer(context.runtime, diff ?? { counts: noCounts(), changes: [], outputs: [], notices });
  },
);
