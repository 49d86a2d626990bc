import * as z from "zod";
import { clearance, clearanceOfFile, fileDigest } from "@/lib/review/gate/clearance";
import { route } from "@/lib/server/routes/route";

const query = z.object({ sha256: fileDigest, key: z.string().optional().describe("The app's key.") });

export const GET = route({ summary: "Say whether a plan file is approved", query, response: clearance }, (input) =>
  clearanceOfFile(input.context, input.query.sha256, input.query.key),
);
