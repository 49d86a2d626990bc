import { diffPath } from "@/lib/apps/links";
import type { App } from "@/lib/apps/tables";
import { recordAudit } from "@/lib/audit/record";
import { systemContext } from "@/lib/runtime/context";
import type { Runtime } from "@/lib/runtime/runtime";
import type { Version } from "@/lib/versions/tables";

/** Sync reports each version here, oldest first, once it is summarised. After a crash or a rebuild it does so again. */
export async function observeWrites(runtime: Runtime, app: App, written: Version[]): Promise<void> {
  const events = written.map((version) => ({
    app,
    details: { writer: version.writer?.who, storedAt: version.storedAt.toISOString() },
    ...(version.status === "deleted"
      ? { action: "state.delete", phrase: "saw the state of {app} deleted" }
      : {
          action: "state.write",
          phrase: "saw {subject} written to {app}",
          subject: { label: `serial ${version.serial ?? "unknown"}`, href: diffPath(app.id, version.id) },
        }),
  }));
  await runtime.db.transaction((tx) => recordAudit(tx, systemContext(runtime), events));
}
