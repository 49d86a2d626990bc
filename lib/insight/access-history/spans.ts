/** What held from when until when, as the audit log tells it. */
import { and, asc, eq } from "drizzle-orm";
import { auditEntries } from "@/lib/access/audit/tables";
import { among } from "@/lib/platform/db/columns";
import type { Queryable } from "@/lib/platform/db/database";
import { query, read } from "@/lib/platform/db/reads";

/** The entry that began or ended something. An expiry has only a time. */
export interface Mark {
  at: Date;
  by?: string;
  entry?: number;
}

export interface Span<Value> {
  value: Value;
  /** `unknown` where it holds today, and no entry says since when. */
  from: Mark | "unknown";
  /** Absent while it holds. `unknown` where it no longer does, and no entry says since when. */
  until?: Mark | "unknown";
}

export interface Logged {
  mark: Mark;
  action: string;
  phrase: string;
  subject: string;
  /** Of the person or token that it is about. */
  subjectId?: string;
  details: Record<string, string | number | boolean | null | undefined>;
  /** It is from a release in which a comma in a pattern was part of a name. */
  literalCommas: boolean;
}

/** A log that has been tampered with must still give a report. Verifying it says so. */
export function parsedOr<Value>(json: unknown, otherwise: Value): Value {
  try {
    return JSON.parse(String(json)) ?? otherwise;
  } catch {
    return otherwise;
  }
}

/** What was done of these actions, oldest first. */
export async function readLogged(db: Queryable, actions: string[]): Promise<Logged[]> {
  const { seq, at, actorName, action, phrase, subjectLabel, subjectHref, details, signature } = auditEntries;
  const rows = await read(
    db,
    query
      .select({ seq, at, actorName, action, phrase, subjectLabel, subjectHref, details, signature })
      .from(auditEntries)
      .where(and(among(action, actions), eq(auditEntries.outcome, "ok")))
      .orderBy(asc(seq)),
  );
  return rows.map((row) => ({
    mark: { at: row.at, by: row.actorName, entry: row.seq },
    action: row.action,
    phrase: row.phrase,
    subject: row.subjectLabel ?? "",
    subjectId: row.subjectHref?.match(/^\/audit\/people\/(.+)/)?.[1],
    details: parsedOr(row.details, {}),
    literalCommas: row.signature === null,
  }));
}

/** An end that is not known may have been at any time. */
export function overlaps({ from, until }: Span<unknown>, start: Date, end: Date): boolean {
  return (from === "unknown" || from.at <= end) && (!until || until === "unknown" || until.at > start);
}
