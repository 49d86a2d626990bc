import * as z from "zod";
import { valueSchema } from "@/lib/core/terraform/schemas";
import { verbatim } from "@/lib/core/terraform/shown";
import { route } from "@/lib/server/routes/route";
import { revealRequest } from "@/lib/state/reveal/requests";
import { revealValue } from "@/lib/state/reveal/service";

const response = z.object({
  value: valueSchema.describe("Any JSON, in clear."),
  text: z.string(),
  decoded: z.string().optional(),
});

export const POST = route(
  { summary: "Reveal one masked value", body: revealRequest, response },
  async ({ context, param, body: { address = "", deposed, output, path, reason } }) => {
    const target = output === undefined ? { address, deposed } : { output };
    const { json, ...texts } = await revealValue(context, param("appId"), param("versionId"), { target, path, reason });
    return { value: verbatim(json), ...texts };
  },
);
