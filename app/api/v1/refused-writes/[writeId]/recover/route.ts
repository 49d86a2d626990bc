import * as z from "zod";
import { route } from "@/lib/server/routes/route";
import { recoveryRequest } from "@/lib/writes/recovery/model";
import { recoverRefusedWrite } from "@/lib/writes/recovery/service";

const response = z.object({
  serial: z.number(),
  leftOver: z.boolean().describe("It still holds objects that the state does not, so it stays on the list."),
});

export const POST = route(
  { summary: "Put a refused write, or what only it holds, into the state", body: recoveryRequest, response },
  ({ context, param, body }) => recoverRefusedWrite(context, param("writeId"), body),
);
