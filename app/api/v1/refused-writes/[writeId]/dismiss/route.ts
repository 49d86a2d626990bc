import { emptyAnswer } from "@/lib/server/routes/answer";
import { route } from "@/lib/server/routes/route";
import { dismissRefusedWrite } from "@/lib/writes/backend/refused";

export const POST = route(
  { summary: "Take a refused write off the list; its file stays in storage", response: emptyAnswer },
  ({ context, param }) => dismissRefusedWrite(context, param("writeId")),
);
