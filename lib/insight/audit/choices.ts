/** Who and what the log can be filtered by. A page gets a few matches on demand, never the whole list. */
import { eq, isNotNull } from "drizzle-orm";
import * as z from "zod";
import { authorizeList } from "@/lib/access/acts/authorize";
import { auditEntries } from "@/lib/access/audit/tables";
import { tokens, users } from "@/lib/access/auth/tables";
import { can } from "@/lib/core/permissions/access";
import type { Context } from "@/lib/platform/runtime/context";
import { type Choice, choiceOfActor, choiceOfPersonalToken, loggedActors, loggedApps } from "./logged";
import { dayOf } from "./period";
import { newestFirst, resolveFilter } from "./queries";
import { loggedAppLabel } from "./sentence";

const RECENT_FOR_CHOICES = 5000;
const SHOWN = 20;

export const choicesQuery = z.object({
  of: z.enum(["actor", "app"]),
  q: z.string().default("").describe("Part of a name, or of a token's id."),
});

export const choicesSchema = z.object({
  items: z.array(z.object({ value: z.string(), label: z.string(), hint: z.string().optional() })),
  more: z.int().describe("How many more match."),
});

export type Choices = z.infer<typeof choicesSchema>;

function sorted(choices: Choice[]): Choice[] {
  const { compare } = new Intl.Collator("en");
  return choices.sort((a, b) => compare(a.label, b.label) || compare(a.value, b.value));
}

export async function appChoices(context: Context): Promise<Choice[]> {
  return sorted((await loggedApps(context)).map((app) => ({ value: app.appId, label: loggedAppLabel(app) })));
}

async function everyActor({ runtime: { db } }: Context): Promise<Choice[]> {
  const { id, name, personal, createdAt } = tokens;
  const used = await db
    .select({ id, name, personal, createdAt, owner: users.email })
    .from(tokens)
    .leftJoin(users, eq(users.id, tokens.ownerId))
    .where(isNotNull(tokens.lastUsedAt));
  const madeOn = new Map(used.map((token) => [token.id, dayOf(token.createdAt)]));
  const choices = [
    ...(await loggedActors(db)).map(choiceOfActor),
    ...used.filter((token) => token.personal).map((token) => choiceOfPersonalToken(token, token.owner)),
  ];
  return choices.map((choice) =>
    madeOn.has(choice.value) ? { ...choice, hint: `${choice.hint}, made ${madeOn.get(choice.value)}` } : choice,
  );
}

/** Names only those who appear in entries that the reader may see. */
export async function actorChoices(context: Context): Promise<Choice[]> {
  if (can(context.actor, "view")) return sorted(await everyActor(context));
  const { db } = context.runtime;
  const { actorId, actorKind, actorName } = auditEntries;
  const recent = db
    .select({ actorId, actorKind, actorName })
    .from(auditEntries)
    .where((await resolveFilter(context, {})).condition)
    .orderBy(...newestFirst)
    .limit(RECENT_FOR_CHOICES)
    .as("recent");
  return sorted((await db.selectDistinctOn([recent.actorId]).from(recent)).map(choiceOfActor));
}

/** A name that starts with what was typed comes first, so that a short one can always be reached. */
export async function findChoices(context: Context, { of, q }: z.infer<typeof choicesQuery>): Promise<Choices> {
  await authorizeList(context, "the audit log");
  const typed = q.trim().toLowerCase();
  const every = await (of === "app" ? appChoices : actorChoices)(context);
  const found = every.filter(({ label, hint = "" }) => `${label} ${hint}`.toLowerCase().includes(typed));
  const rank = ({ label }: Choice): number => (label.toLowerCase().startsWith(typed) ? 0 : 1);
  return { items: found.sort((a, b) => rank(a) - rank(b)).slice(0, SHOWN), more: Math.max(0, found.length - SHOWN) };
}
