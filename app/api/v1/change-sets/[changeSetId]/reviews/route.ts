import { changeSetJson, changeSetSchema } from "@/lib/review/change-sets/json";
import { newSetReview, reviewChangeSet, withdrawSetReview } from "@/lib/review/change-sets/verdicts";
import { route } from "@/lib/server/routes/route";

export const POST = route(
  { summary: "Give one verdict on a change set's plans", body: newSetReview, status: 201, response: changeSetSchema },
  async ({ context, param, body }) =>
    changeSetJson(context, await reviewChangeSet(context, param("changeSetId"), body)),
);

export const DELETE = route(
  { summary: "Withdraw your verdict from a change set's plans", response: changeSetSchema },
  async ({ context, param }) => changeSetJson(context, await withdrawSetReview(context, param("changeSetId"))),
);
