import { changeSetJson, changeSetSchema } from "@/lib/review/change-sets/json";
import { getChangeSet } from "@/lib/review/change-sets/service";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  { summary: "Get a change set, with its plans in order of apply", response: changeSetSchema },
  async ({ context, param }) => changeSetJson(context, await getChangeSet(context, param("changeSetId"))),
);
