import * as z from "zod";
import { dismissRefusedWrite } from "@/lib/backend/refused";
import { route } from "@/lib/http/route";

export const POST = route(
  { summary: "Take a refused write off the list; its file stays in storage", response: z.object({}) },
  ({ context, param }) => dismissRefusedWrite(context, param("writeId")),
);
