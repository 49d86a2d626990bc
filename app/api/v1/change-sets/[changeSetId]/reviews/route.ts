import { changeSetJson, changeSetSchema } from "@/lib/review/change-sets/json";
import { newSetReview, reviewChangeSet } from "@/lib/review/change-sets/verdicts";
import { route } from "@/lib/server/routes/route";

export const POST = route(
  { summary: "Give one verdict on a change set's plans", body: newSetReview, status: 201, response: changeSetSchema },
  async ({ context, param, body }) =>
    changeSetJson(context, await reviewChangeSet(context, param("changeSetId"), body)),
);
