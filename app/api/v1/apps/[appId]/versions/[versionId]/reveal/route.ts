import * as z from "zod";
import { route } from "@/lib/server/routes/route";
import { revealRequest } from "@/lib/state/reveal/requests";
import { revealValue } from "@/lib/state/reveal/service";

const response = z.object({ value: z.unknown(), text: z.string(), decoded: z.string().optional() });

export const POST = route(
  { summary: "Reveal one masked value", body: revealRequest, response },
  async ({ context, param, body: { address = "", deposed, output, path, reason } }) => {
    const target = output === undefined ? { address, deposed } : { output };
    const { json, ...texts } = await revealValue(context, param("appId"), param("versionId"), { target, path, reason });
    return new Response(`{"value":${json},${JSON.stringify(texts).slice(1)}`, {
      headers: { "content-type": "application/json; charset=utf-8", "cache-control": "no-store" },
    });
  },
);
