import * as z from "zod";
import { refusedWriteJson, refusedWriteSchema } from "@/lib/backend/json";
import { listRefusedWrites } from "@/lib/backend/refused";
import { pageOf, pageQuery } from "@/lib/http/paging";
import { route } from "@/lib/http/route";

const query = pageQuery.extend({ dismissed: z.stringbool().optional() });

export const GET = route(
  { summary: "List the writes that the HTTP backend refused and kept", query, response: pageOf(refusedWriteSchema) },
  async ({ context, query }) => {
    const { items, next } = await listRefusedWrites(context, query);
    return { items: items.map(refusedWriteJson), next };
  },
);
