import { cookies } from "next/headers";
import type { ReactNode } from "react";
import { getSetUpProgress } from "@/lib/admin/first-run/progress";
import { can } from "@/lib/core/permissions/access";
import type { Context } from "@/lib/platform/runtime/context";
import { pageSyncStatus } from "@/lib/server/routes/page";
import { Checklist } from "./checklist";
import { HIDDEN_COOKIE } from "./hidden";
import { HideButton } from "./hide-button";

/** The checklist on an admin's first page, until it is done or hidden. */
export async function FirstRun({ context }: { context: Context }): Promise<ReactNode> {
  const { runtime, actor } = context;
  if (runtime.settings.demo || !can(actor, "admin") || (await cookies()).has(HIDDEN_COOKIE)) return null;
  const progress = await getSetUpProgress(context, await pageSyncStatus());
  if (Object.values(progress).every(Boolean)) return null;
  return <Checklist runtime={runtime} progress={progress} action={<HideButton />} />;
}
