import { choicesQuery, choicesSchema, findChoices } from "@/lib/insight/audit/choices";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  {
    summary: "Find the people, tokens or apps that the log can be filtered by",
    query: choicesQuery,
    response: choicesSchema,
  },
  ({ context, query }) => findChoices(context, query),
);
