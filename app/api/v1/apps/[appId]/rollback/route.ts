import * as z from "zod";
import { previewAcrossApps } from "@/lib/insight/restore/other-apps";
import { ServiceError } from "@/lib/platform/process/errors";
import { route } from "@/lib/server/routes/route";
import { previewJson, previewSchema, rollbackJson, rollbackSchema } from "@/lib/writes/rollback/json";
import { readAddresses } from "@/lib/writes/rollback/picks";
import { rollBack, rollbackRequest } from "@/lib/writes/rollback/service";

/** Addresses given in the wrong way would otherwise be passed over, and the whole state meant. */
function refuseStray(query: URLSearchParams, isStray: (name: string) => boolean, advice: string): void {
  if ([...query.keys()].some((name) => name.startsWith("address") && isStray(name)))
    throw new ServiceError("invalid", advice, "bad-address");
}

export const GET = route(
  {
    summary: "Preview a rollback, or the restore of some resources",
    query: z.object({
      to: z.string().min(1),
      address: z.string().optional().describe("Restores only this resource, instance or module. It may be repeated."),
    }),
    response: previewSchema,
  },
  async ({ context, param, query, request }) => {
    const { searchParams } = new URL(request.url);
    refuseStray(searchParams, (name) => name !== "address", "Give each address as address=, once for each.");
    const addresses = query.address === undefined ? undefined : readAddresses(searchParams.getAll("address"));
    return previewJson(await previewAcrossApps(context, param("appId"), query.to, addresses));
  },
);

export const POST = route(
  {
    summary:
      "Roll a state back, or restore some resources. Takes Idempotency-Key, and answers 202 if a second operator must confirm",
    body: rollbackRequest,
    response: rollbackSchema,
    accepted: ({ status }) => status === "awaiting",
  },
  async ({ context, param, body, request }) => {
    refuseStray(
      new URL(request.url).searchParams,
      () => true,
      "Send the addresses in the body, as a list named addresses.",
    );
    const rollback = await rollBack(context, param("appId"), body, request.headers.get("idempotency-key") ?? undefined);
    return rollbackJson(rollback);
  },
);
