import { inBatches } from "@/lib/core/lists/in-batches";
import type { Transaction } from "@/lib/platform/db/database";
import { randomId } from "@/lib/platform/runtime/ids";
import { seal } from "@/lib/platform/runtime/keys";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { Settings } from "@/lib/platform/settings/settings";
import { mailSettings } from "./settings";
import { type AccountMail, mails } from "./tables";

const ROWS_PER_INSERT = 1000;

type NewMail = Pick<typeof mails.$inferInsert, "userId" | "purpose" | "notificationId" | "sealedLink">;

/** While mail is off nothing is queued, so turning it on sends no backlog. Says whether it is on. */
export async function queueMails(tx: Transaction, settings: Settings, wanted: NewMail[]): Promise<boolean> {
  if (!mailSettings(settings)) return false;
  for (const batch of inBatches(wanted, ROWS_PER_INSERT))
    await tx.insert(mails).values(batch.map((mail) => ({ ...mail, id: randomId() })));
  return true;
}

export function queueAccountMail(
  tx: Transaction,
  { settings, hashKey }: Runtime,
  mail: { userId: string; purpose: AccountMail; link?: { url: string } },
): Promise<boolean> {
  const { userId, purpose, link } = mail;
  return queueMails(tx, settings, [{ userId, purpose, sealedLink: link && seal(Buffer.from(link.url), hashKey) }]);
}
