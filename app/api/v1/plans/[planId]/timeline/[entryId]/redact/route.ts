import { timelineEntrySchema } from "@/lib/review/plans/review-json";
import { redactTimelineEntry } from "@/lib/review/redaction/service";
import { route } from "@/lib/server/routes/route";

export const POST = route(
  { summary: "Redact a verdict's note or an earlier title", response: timelineEntrySchema },
  ({ context, param }) => redactTimelineEntry(context, param("planId"), param("entryId")),
);
