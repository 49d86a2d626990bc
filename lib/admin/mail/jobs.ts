/** Sends what is queued. Each mail is claimed in the database first, so two replicas never both send it. */

import { and, asc, eq, lt, lte, sql } from "drizzle-orm";
import { notifications } from "@/lib/access/inbox/tables";
import { mailSettings } from "@/lib/access/mail/settings";
import { sendLetter } from "@/lib/access/mail/smtp";
import { type Mail, mails } from "@/lib/access/mail/tables";
import { RETRY_SECONDS } from "@/lib/access/notifications/deliver";
import { HOUR_MS } from "@/lib/core/time/units";
import { inSeconds } from "@/lib/platform/db/columns";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { Job } from "@/lib/platform/runtime/scheduler";
import { writeLetter } from "./letters";

/** Longer than an attempt in which the server takes all the time that it is allowed at each step. */
const CLAIM_SECONDS = 600;
const DAY_SECONDS = 86_400;
const NOTIFICATION_DAYS = 90;
const MAIL_DAYS = 30;

async function claimNext({ db }: Runtime): Promise<Mail | undefined> {
  const oldest = db
    .select({ id: mails.id })
    .from(mails)
    .where(and(eq(mails.state, "queued"), lte(mails.dueAt, sql`now()`)))
    .orderBy(asc(mails.dueAt), asc(mails.createdAt))
    .limit(1)
    .for("update", { skipLocked: true });
  const [claimed] = await db
    .update(mails)
    .set({ dueAt: inSeconds(CLAIM_SECONDS), attempts: sql`${mails.attempts} + 1`, claimed: true })
    .where(eq(mails.id, sql`${oldest}`))
    .returning();
  return claimed;
}

export async function sendDueMail(runtime: Runtime): Promise<void> {
  const server = mailSettings(runtime.settings);
  while (server && !runtime.stopping.aborted) {
    const mail = await claimNext(runtime);
    if (!mail) return;
    const letter = await writeLetter(runtime, mail);
    const problem = letter && (await sendLetter(server, letter));
    const wait = problem?.final === false ? RETRY_SECONDS[mail.attempts - 1] : undefined;
    const ended = { state: problem ? "failed" : letter ? "sent" : "dropped", sealedLink: null } as const;
    await runtime.db
      .update(mails)
      .set({
        claimed: false,
        ...(wait === undefined ? ended : { dueAt: inSeconds(wait) }),
        ...(letter && { triedAt: sql`clock_timestamp()`, problem: problem?.message ?? null }),
      })
      .where(eq(mails.id, mail.id));
    if (problem && (mail.attempts === 1 || wait === undefined)) runtime.log.warn({ mail: mail.id }, problem.message);
  }
}

export async function forgetOld({ db }: Runtime): Promise<void> {
  await db.delete(mails).where(lt(mails.createdAt, inSeconds(-MAIL_DAYS * DAY_SECONDS)));
  await db.delete(notifications).where(lt(notifications.createdAt, inSeconds(-NOTIFICATION_DAYS * DAY_SECONDS)));
}

export const mailJobs: Job[] = [
  { name: "mail", everyMs: 1000, restsUpToMs: 5000, run: sendDueMail },
  { name: "old mail and inboxes", everyMs: HOUR_MS, run: forgetOld },
];
