import * as z from "zod";
import { pageOf, pageQuery } from "@/lib/platform/http/paging";
import { route } from "@/lib/server/routes/route";
import { refusedWriteJson, refusedWriteSchema } from "@/lib/writes/backend/json";
import { listRefusedWrites } from "@/lib/writes/backend/refused";

const query = pageQuery.extend({ dismissed: z.stringbool().optional() });

export const GET = route(
  { summary: "List the writes that the HTTP backend refused and kept", query, response: pageOf(refusedWriteSchema) },
  async ({ context, query }) => {
    const { items, next } = await listRefusedWrites(context, query);
    return { items: items.map(refusedWriteJson), next };
  },
);
