import { and, desc, eq } from "drizzle-orm";
import { tokens } from "@/lib/access/auth/tables";
import { plainHandle, readHandle, spellingsOf } from "@/lib/core/people/handles";
import type { Actor } from "@/lib/core/permissions/access";
import { among } from "@/lib/platform/db/columns";
import type { Transaction } from "@/lib/platform/db/database";
import { type AuthorRow, revisionAuthors } from "./tables";

export interface NamedAuthors {
  author?: string;
  /** With commas between, the main one first. */
  detectedAuthors?: string;
  /** From the forge, never from a request. It comes first. */
  vouchedAuthor?: string;
  /** Likewise with commas: those of the plans that it takes over from. */
  earlierAuthors?: string;
}

interface NewRevision {
  planId: string;
  revision: number;
  /** To the revision before it. */
  identical: boolean;
}

function handlesIn(actor: Actor, named: NamedAuthors): string[] {
  const { author, detectedAuthors, vouchedAuthor, earlierAuthors } = named;
  const detected = [author ? "" : detectedAuthors, earlierAuthors].join(",").split(",").map(readHandle);
  const all = [vouchedAuthor, author, actor.personalToken && actor.name, ...detected].flatMap((handle) => handle ?? []);
  return all.filter((handle, index) => all.findIndex((other) => plainHandle(other) === plainHandle(handle)) === index);
}

/** What a plan's lists show as its author. */
export function mainAuthor(actor: Actor, named: NamedAuthors): string {
  return handlesIn(actor, named)[0] ?? actor.name;
}

/** Whoever runs a pipeline again, or merges, has written nothing: the same change keeps the authors that it had. */
async function inherited(tx: Transaction, actor: Actor, at: NewRevision, named: NamedAuthors): Promise<AuthorRow[]> {
  if (!at.identical || named.author || named.vouchedAuthor) return [];
  const earlier = await tx
    .select()
    .from(revisionAuthors)
    .where(and(eq(revisionAuthors.planId, at.planId), eq(revisionAuthors.revision, at.revision - 1)));
  const tellsMore = handlesIn(actor, named).length > 0 && earlier.every(({ name }) => name === null);
  return tellsMore ? [] : earlier.map((row) => ({ ...row, revision: at.revision }));
}

async function given(tx: Transaction, actor: Actor, at: NewRevision, named: NamedAuthors): Promise<AuthorRow[]> {
  const [token] = await tx.select({ ownerId: tokens.ownerId }).from(tokens).where(eq(tokens.id, actor.id));
  const [main = actor.kind === "user" ? actor.name : null, ...others] = handlesIn(actor, named);
  return [main, ...others].map((name, position) => ({
    planId: at.planId,
    revision: at.revision,
    position,
    name,
    spellings: name === null ? [] : spellingsOf(name),
    tokenOwnerId: position === 0 ? (token?.ownerId ?? null) : null,
    vouched: name === named.vouchedAuthor,
  }));
}

/** Gives the main author, unless the revision only repeats the one before. */
export async function recordAuthors(
  tx: Transaction,
  actor: Actor,
  at: NewRevision,
  named: NamedAuthors,
): Promise<string | undefined> {
  const kept = await inherited(tx, actor, at, named);
  const fresh = at.identical && named.vouchedAuthor ? { vouchedAuthor: named.vouchedAuthor } : named;
  await tx.insert(revisionAuthors).values(kept.length > 0 ? kept : await given(tx, actor, at, fresh));
  return kept.length > 0 ? undefined : mainAuthor(actor, named);
}

/** All that these plans' revisions name, as `detectedAuthors`. */
export async function handlesOf(tx: Transaction, planIds: readonly string[]): Promise<string | undefined> {
  const rows = await tx
    .select({ name: revisionAuthors.name })
    .from(revisionAuthors)
    .where(among(revisionAuthors.planId, planIds))
    .orderBy(revisionAuthors.position, revisionAuthors.revision);
  return [...new Set(rows.flatMap(({ name }) => name ?? []))].join(",") || undefined;
}

/** Whom the forge last vouched for among these plans' revisions. */
export async function vouchedAmong(tx: Transaction, planIds: readonly string[]): Promise<string | undefined> {
  const [row] = await tx
    .select({ name: revisionAuthors.name })
    .from(revisionAuthors)
    .where(and(among(revisionAuthors.planId, planIds), revisionAuthors.vouched))
    .orderBy(desc(revisionAuthors.revision))
    .limit(1);
  return row?.name ?? undefined;
}
