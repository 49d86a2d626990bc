import type { Audited } from "@/lib/access/acts/audited";
import { type Act, perform } from "@/lib/access/acts/authorize";
import type { Context } from "@/lib/platform/runtime/context";

export const SETTINGS_PATH = "/settings/masking";

export function maskingAct(action: string, attempt: string): Act {
  return { permission: "admin", action: `masking.${action}`, attempt };
}

/** Sets sync to work on what the act ordered. */
export async function changeMasking<T>(context: Context, act: Act, work: () => Promise<Audited<T>>): Promise<T> {
  const result = await perform(context, act, work);
  context.runtime.jobs.wake("index");
  return result;
}
