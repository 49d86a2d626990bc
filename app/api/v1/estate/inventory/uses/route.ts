import * as z from "zod";
import { appLabel } from "@/lib/core/terraform/workspace";
import { inventoryKinds, listUses, useSchema, usesOf } from "@/lib/insight/estate/inventory";
import { csvResponse } from "@/lib/platform/http/csv";
import { pageOf, pageQuery, slicePage } from "@/lib/platform/http/paging";
import { route } from "@/lib/server/routes/route";

const query = pageQuery.extend({
  kind: z.enum(inventoryKinds).optional(),
  name: z.string().optional(),
  format: z.enum(["json", "csv"]).default("json").describe("CSV has every row, in one answer."),
});

export const GET = route(
  { summary: "List the inventory app by app", query, response: pageOf(useSchema), file: ["text/csv"] },
  async ({ context, query }) => {
    const uses = usesOf(await listUses(context), query);
    if (query.format === "json") return slicePage(uses, query);
    return csvResponse(
      "inventory.csv",
      ["kind", "name", "app", "workspace", "key", "resources", "appId", "appLabel"],
      uses.map(({ kind, name, app, resources }) => [
        kind,
        name,
        app.name,
        app.workspace,
        app.key,
        resources,
        app.id,
        appLabel(app),
      ]),
    );
  },
);
