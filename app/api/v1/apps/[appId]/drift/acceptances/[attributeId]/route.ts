import { withdrawAcceptance } from "@/lib/review/drift/acceptances";
import { driftSummary } from "@/lib/review/drift/json";
import { getDriftSummary } from "@/lib/review/drift/service";
import { route } from "@/lib/server/routes/route";

export const DELETE = route(
  { summary: "Withdraw the acceptance of an attribute's drift", response: driftSummary },
  async ({ context, param }) => {
    await withdrawAcceptance(context, param("appId"), param("attributeId"));
    return getDriftSummary(context, param("appId"));
  },
);
