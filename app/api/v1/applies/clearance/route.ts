import * as z from "zod";
import { clearance, clearanceOfFile, fileDigest, indexedClearance } from "@/lib/review/gate/clearance";
import { route } from "@/lib/server/routes/route";
import { APP_NAMED } from "@/lib/state/apps/named";

const query = z.object({
  sha256: fileDigest,
  key: z.string().optional().describe(APP_NAMED),
  head: z.enum(["bucket", "index"]).default("bucket").describe("`index` does not check the bucket for a newer state."),
});

export const GET = route(
  { summary: "Say whether a plan file is approved", query, response: clearance },
  ({ context, query: { sha256, key, head } }) =>
    (head === "index" ? indexedClearance : clearanceOfFile)(context, sha256, key),
);
