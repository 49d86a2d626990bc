/** Writes a queued mail when its turn comes. Mail cannot be redacted, so it never quotes a comment. */
import { and, eq, gt } from "drizzle-orm";
import { loadPeople } from "@/lib/access/auth/people";
import { hashSecret } from "@/lib/access/auth/secrets";
import { accountLinks, type User, users } from "@/lib/access/auth/tables";
import { notificationKinds } from "@/lib/access/inbox/kinds";
import { mailPreferences, notifications } from "@/lib/access/inbox/tables";
import type { Letter } from "@/lib/access/mail/smtp";
import type { Mail } from "@/lib/access/mail/tables";
import { appLabel } from "@/lib/core/terraform/workspace";
import { listed } from "@/lib/core/text/words";
import { describe } from "@/lib/insight/inbox/describe";
import { systemContext } from "@/lib/platform/runtime/context";
import { unseal } from "@/lib/platform/runtime/keys";
import type { Runtime } from "@/lib/platform/runtime/runtime";

type Words = Pick<Letter, "subject" | "text">;

function paragraphs(...texts: string[]): string {
  return `${texts.join("\n\n")}\n`;
}

async function ofNotification(runtime: Runtime, user: User, id: string | null): Promise<Words | undefined> {
  const { db, settings } = runtime;
  // The address may be someone else's.
  if (!user.emailVerified || id === null) return undefined;
  const [actor] = await loadPeople(db, settings, [user.id]);
  const [chosen] = await db.select().from(mailPreferences).where(eq(mailPreferences.userId, user.id));
  if (!actor || notificationKinds.every((kind) => chosen?.muted.includes(kind))) return undefined;
  const rows = await db.select().from(notifications).where(eq(notifications.id, id));
  const [shown] = await describe({ ...systemContext(runtime), actor }, rows);
  if (!shown || shown.redacted) return undefined;
  const sentence = [shown.actor, shown.text, shown.title].filter(Boolean).join(" ").replace(/\s+/g, " ");
  const labels = shown.apps.map(appLabel);
  return {
    subject: `[${listed(labels, 2)}] ${sentence}`,
    text: paragraphs(
      sentence,
      `In ${listed(labels, 10)}`,
      ...(shown.kind === "apply-failed" && shown.excerpt ? [`First error: ${shown.excerpt}`] : []),
      ...(shown.kind === "stale" && shown.excerpt ? [shown.excerpt] : []),
      // A comment's query names an attribute, and a map's key can be a value.
      settings.url + (shown.kind === "stale" ? shown.path : shown.path.replace(/\?[^#]*/, "")),
      `-- \nChoose what Statehouse mails you: ${settings.url}/account#mail`,
    ),
  };
}

async function ofLink(runtime: Runtime, { purpose, sealedLink }: Mail): Promise<Words | undefined> {
  const url = sealedLink && unseal(sealedLink, runtime.hashKey)?.toString();
  if (!url) return undefined;
  const hash = hashSecret(new URL(url).searchParams.get("token") ?? "");
  const [live] = await runtime.db
    .select()
    .from(accountLinks)
    .where(and(eq(accountLinks.hash, hash), gt(accountLinks.expiresAt, new Date())));
  if (!live) return undefined;
  const [subject, opening] =
    purpose === "reset"
      ? [
          "Choose a new password for Statehouse",
          "An admin has reset your sign-in to Statehouse. Choose a new password here:",
        ]
      : [
          "You are invited to Statehouse",
          "You are invited to Statehouse, where your team reviews Terraform plans. Choose a password here:",
        ];
  const until = `${live.expiresAt.toISOString().slice(0, 16).replace("T", " ")} UTC`;
  return { subject, text: paragraphs(opening, url, `The link works once, until ${until}. Do not pass it on.`) };
}

function ofWelcome({ settings }: Runtime): Words {
  const opening = "You are invited to Statehouse, where your team reviews Terraform plans. Use single sign-on here:";
  return { subject: "You are invited to Statehouse", text: paragraphs(opening, `${settings.url}/sign-in`) };
}

/** Undefined once there is nothing to tell them: the account is disabled, the app hidden from them, or the link dead. */
export async function writeLetter(runtime: Runtime, mail: Mail): Promise<Letter | undefined> {
  const [user] = await runtime.db.select().from(users).where(eq(users.id, mail.userId));
  if (!user || user.disabledAt) return undefined;
  const words =
    mail.purpose === "notification"
      ? await ofNotification(runtime, user, mail.notificationId)
      : mail.purpose === "welcome"
        ? ofWelcome(runtime)
        : await ofLink(runtime, mail);
  return words && { ...words, id: mail.id, to: user.email };
}
