import { checkMeta, checkUpload } from "@/lib/review/drift/json";
import { submitCheckByHint } from "@/lib/review/drift/submit";
import { appHintFields } from "@/lib/review/plans/destination";
import { readUpload } from "@/lib/review/plans/request";
import { route } from "@/lib/server/routes/route";

const query = checkMeta.extend(appHintFields);

export const POST = route(
  { summary: "Record a drift check of an app named by key, name or lineage", query, ...checkUpload },
  async (input) => {
    const { bytes, meta } = await readUpload(input, query);
    const { key, source, app, stack, ...rest } = meta;
    return submitCheckByHint(input.context, { key, source, app, stack }, bytes, rest);
  },
);
