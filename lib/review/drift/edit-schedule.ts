import type * as z from "zod";
import { audited, nothingDone } from "@/lib/access/acts/audited";
import { perform } from "@/lib/access/acts/authorize";
import type { Context } from "@/lib/platform/runtime/context";
import { getApp } from "@/lib/state/apps/service";
import type { scheduleEdit } from "./json";
import { dueAfter, rearmed } from "./schedule";
import { lockCheck, updateCheck } from "./store";

export async function editSchedule(context: Context, appId: string, edit: z.infer<typeof scheduleEdit>): Promise<void> {
  const app = await getApp(context, appId);
  const act = { app, action: "drift.schedule" };
  await perform(context, { ...act, permission: "sync", attempt: "change how often {app} is checked for drift" }, () =>
    context.runtime.db.transaction(async (tx) => {
      const check = await lockCheck(tx, app.id);
      const { scheduled: expected = check.expected, everyHours = check.everyHours } = edit;
      if (expected === check.expected && everyHours === check.everyHours) return nothingDone();
      const dueAt = dueAfter(check.completeAt ?? check.problemAt, { ...check, expected, everyHours });
      await updateCheck(tx, check, { expected, everyHours, ...rearmed(check, dueAt) });
      const phrase = expected ? "set how often {app} is checked for drift" : "stopped expecting drift checks of {app}";
      return audited(tx, context, { ...act, phrase, details: { "every (hours)": expected ? everyHours : undefined } });
    }),
  );
}
