import * as z from "zod";
import { outputHitsSchema } from "@/lib/insight/search/outputs";
import { hitSchema, search } from "@/lib/insight/search/service";
import { pageQuery } from "@/lib/platform/http/paging";
import { route } from "@/lib/server/routes/route";

const query = pageQuery.extend({
  q: z.string().describe("Words, `path=value`, and the filters app:, workspace:, type:, module:, provider: and is:."),
  history: z.stringbool().optional().describe("Also look at past versions and deleted resources."),
});

const response = z.object({
  items: z.array(hitSchema),
  next: z.string().nullable().describe("A long search may give a short page that still has one."),
  complete: z.boolean().describe("False while a first sync has apps that search has not reached."),
  outputs: outputHitsSchema.describe("The current outputs that match. Given with the first page only."),
});

export const GET = route(
  { summary: "Search the resources and outputs of every app", query, response },
  ({ context, query }) => search(context, query),
);
