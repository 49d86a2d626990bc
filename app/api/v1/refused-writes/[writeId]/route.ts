import { route } from "@/lib/server/routes/route";
import { refusedWriteJson, refusedWriteSchema } from "@/lib/writes/backend/json";
import { compareRefusedWrite } from "@/lib/writes/recovery/compare";
import { outlookSchema } from "@/lib/writes/recovery/model";

const response = refusedWriteSchema.extend(outlookSchema.shape);

export const GET = route(
  { summary: "A refused write, beside the current state", response },
  async ({ context, param }) => {
    const { write, outlook } = await compareRefusedWrite(context, param("writeId"));
    return { ...refusedWriteJson(write), ...outlook };
  },
);
