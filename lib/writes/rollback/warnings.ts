/** What may go wrong with a rollback that Statehouse can neither rule out nor refuse. */
import * as z from "zod";
import { plural } from "@/lib/core/text/words";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { Version } from "@/lib/state/apps/tables";
import type { RollbackCheck } from "./check";
import { isTracedByTerraform, lastWrittenThroughBackend, usesOurLocks } from "./locking";

export const warningSchema = z.object({
  code: z.enum([
    ...["no-lock", "lock-table-unknown", "encrypted-again", "archived-unchecked"],
    ...["managed-elsewhere", "other-apps-unchecked", "destroyed", "dependency-gone", "same-id"],
    ...["provider-differs", "schema-older", "schema-newer", "no-longer-encrypted"],
  ] as const),
  title: z.string(),
  message: z.string(),
  select: z.array(z.string()).optional().describe("Addresses that could be restored too, to mend it."),
  links: z.array(z.object({ label: z.string(), href: z.string() })).optional(),
});

export type Warning = z.infer<typeof warningSchema>;

const NO_LOCK: Warning = {
  code: "no-lock",
  title: "A running apply would not notice this write",
  message:
    "This app has never been seen to use a lock that Statehouse can take, so an apply could overwrite the result. Make sure that none is running.",
};

const ENCRYPTED_AGAIN: Warning = {
  code: "encrypted-again",
  title: "The state becomes encrypted again",
  message: "This version is encrypted and the latest is not. OpenTofu will need its encryption settings back.",
};

function aboutArchived({ history, target, partial }: RollbackCheck): Warning[] {
  const archived = history.filter(({ status }) => status === "archived");
  if (archived.length === 0) return [];
  const serial =
    "Archived serials are not known. The new one is above every known serial, with a wide margin if those show that it may have gone back. If an old state was ever forced over a newer one, discard the plans saved before that.";
  const since =
    !partial && archived.some(({ position }) => position > target.position)
      ? "A resource that only an archived version records is missing from this preview. "
      : "";
  const title = `${plural(archived.length, "archived version")} could not be checked`;
  return [{ code: "archived-unchecked", title, message: since + serial }];
}

async function doubtAboutTable(runtime: Runtime, check: RollbackCheck): Promise<string | undefined> {
  const { app, source, planned } = check;
  const { tables } = source.locks;
  if (!tables || planned.lacking) return undefined;
  if (planned.onceLacking)
    return `The app's plans disagree about its backend, and an earlier one may be right. ${planned.onceLacking}`;
  if (!planned.unknown || (await lastWrittenThroughBackend(runtime, check))) return undefined;
  if (await isTracedByTerraform(runtime, check)) return undefined;
  return `No submitted plan says how this app locks. ${tables.ifUnknown(app.key)}`;
}

export async function warningsOf(runtime: Runtime, check: RollbackCheck, lastReadable: Version): Promise<Warning[]> {
  const warnings = aboutArchived(check);
  if (!(await usesOurLocks(runtime, check))) warnings.push(NO_LOCK);
  const message = await doubtAboutTable(runtime, check);
  if (message)
    warnings.push({ code: "lock-table-unknown", title: "Terraform may refuse the state afterwards", message });
  if (check.envelope && !lastReadable.encrypted) warnings.push(ENCRYPTED_AGAIN);
  return warnings;
}
