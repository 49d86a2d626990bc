import { progressSchema } from "@/lib/admin/masking/model";
import { getMaskingProgress } from "@/lib/admin/masking/overview";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  { summary: "Say whether what is stored is still being masked again", response: progressSchema },
  ({ context }) => getMaskingProgress(context),
);
