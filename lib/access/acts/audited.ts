/** The proof, which `perform` asks of every act, that its audit entry has not been forgotten. */
import { type AuditEvent, type Author, recordAudit } from "@/lib/access/audit/record";
import type { Transaction } from "@/lib/platform/db/database";
import type { Context } from "@/lib/platform/runtime/context";

declare const proof: unique symbol;

/** An act's result. Only this file can make one. */
export interface Audited<T> {
  readonly [proof]: true;
  readonly result: T;
}

type Events = AuditEvent | AuditEvent[];

/** The last step of the act's transaction, so that the act and its entry commit together. */
export function audited(tx: Transaction, who: Author, events: Events): Promise<Audited<void>>;
export function audited<T>(tx: Transaction, who: Author, events: Events, result: T): Promise<Audited<T>>;
export async function audited(
  tx: Transaction,
  who: Author,
  events: Events,
  result?: unknown,
): Promise<Audited<unknown>> {
  await recordAudit(tx, who, events);
  return { result } as Audited<unknown>;
}

/** For an act outside the database, whose entry commits by itself: before a thing is done or handed out, if it can. */
export function auditedAlone(context: Context, event: AuditEvent): Promise<Audited<void>> {
  return context.runtime.db.transaction((tx) => audited(tx, context, event));
}

/** For an act that turned out to change and hand out nothing, such as a repeat. */
export function nothingDone(): Audited<void>;
export function nothingDone<T>(result: T): Audited<T>;
export function nothingDone(result?: unknown): Audited<unknown> {
  return { result } as Audited<unknown>;
}

/** For a result that is known only once the entry has committed. */
export function withResult<T>(done: Audited<unknown>, result: T): Audited<T> {
  return { ...done, result };
}
