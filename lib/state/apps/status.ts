import type { App, Version, VersionStatus } from "./tables";

/** `new` has a plan and no state yet. */
export type AppStatus = Exclude<VersionStatus, "indexed"> | "ok" | "new";

export function appStatus(app: Pick<App, "stateId">, head: Pick<Version, "status"> | null | undefined): AppStatus {
  if (!head) return app.stateId ? "deleted" : "new";
  return head.status === "indexed" ? "ok" : head.status;
}
