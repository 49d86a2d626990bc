import { acceptDrift } from "@/lib/review/drift/acceptances";
import { driftSummary, newAcceptance } from "@/lib/review/drift/json";
import { getDriftSummary } from "@/lib/review/drift/service";
import { route } from "@/lib/server/routes/route";

export const POST = route(
  { summary: "Accept an attribute's drift until a date", body: newAcceptance, response: driftSummary },
  async ({ context, param, body }) => {
    await acceptDrift(context, param("appId"), body);
    return getDriftSummary(context, param("appId"));
  },
);
