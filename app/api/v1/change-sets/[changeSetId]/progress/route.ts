import { getSetProgress } from "@/lib/review/gate/read-reports";
import { setProgress } from "@/lib/review/gate/report-json";
import { route } from "@/lib/server/routes/route";

export const GET = route({ summary: "Sum up a change set's applies", response: setProgress }, ({ context, param }) =>
  getSetProgress(context, param("changeSetId")),
);
