import type { SQL } from "drizzle-orm";
import * as z from "zod";
import { auditedAlone, withResult } from "@/lib/access/acts/audited";
import { type Act, authorizeList, perform } from "@/lib/access/acts/authorize";
import type { Checkpoint } from "@/lib/access/audit/checkpoint";
import { gatherEvidence } from "@/lib/access/audit/evidence";
import type { AuditEntry } from "@/lib/access/audit/tables";
import type { Verdict } from "@/lib/access/audit/verdict";
import { verifyChain } from "@/lib/access/audit/verify";
import { decodeCursor, type Page, type PageQuery, toPage } from "@/lib/platform/http/paging";
import type { Context } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { findActor } from "./actor-filter";
import type { AuditFilter } from "./filter";
import type { Choice } from "./logged";
import { entriesBefore, type Named, resolveFilter, visibleEntries } from "./queries";
import { type ShownEntry, showEntries } from "./shown";

const EXPORT_BATCH = 1000;

const position = z.tuple([z.int().min(0).max(Date.parse("9999-12-31")), z.int()]);

export async function listAudit(
  context: Context,
  query: AuditFilter & PageQuery,
): Promise<Page<ShownEntry> & { named: Named }> {
  await authorizeList(context, "the audit log");
  const cursor = decodeCursor(query.cursor, position);
  const before = cursor && { at: new Date(cursor[0]), seq: cursor[1] };
  const { condition, named } = await resolveFilter(context, query);
  const rows = await entriesBefore(context.runtime.db, condition, before, query.limit + 1);
  const page = toPage(await showEntries(context.runtime, rows), query.limit, ({ at, seq }) => [at.getTime(), seq]);
  return { ...page, named };
}

export async function* everyEntry(
  runtime: Runtime,
  condition: SQL | undefined,
  exact: boolean,
): AsyncGenerator<ShownEntry> {
  let batch: AuditEntry[] = [];
  do {
    batch = await entriesBefore(runtime.db, condition, batch.at(-1), EXPORT_BATCH);
    for (const [index, entry] of (await showEntries(runtime, batch)).entries())
      yield exact ? { ...entry, recorded: batch[index] as AuditEntry, masked: false } : entry;
  } while (batch.length === EXPORT_BATCH);
}

/** Audited before the first entry is read. `exact` leaves in `recorded` any secret that an entry itself holds. */
export async function exportAudit(
  context: Context,
  filter: AuditFilter,
  format: string,
  exact = false,
): Promise<AsyncGenerator<ShownEntry>> {
  const action = "audit.export";
  const what = `the audit log${exact ? ", unmasked" : ""}`;
  const act: Act = exact
    ? { permission: "reveal", action, attempt: `export ${what}` }
    : { permission: "view", action, attempt: `export ${what}`, app: "any" };
  return perform(context, act, async () => {
    const { condition } = await resolveFilter(context, filter);
    const event = { action, phrase: `began to export ${what}`, details: { format, ...filter } };
    return withResult(await auditedAlone(context, event), everyEntry(context.runtime, condition, exact));
  });
}

/** The chain runs through every app, so it takes a role over all of them. */
export async function verifyAudit(context: Context, head?: string, fromServerLog?: Checkpoint[]): Promise<Verdict> {
  const { runtime } = context;
  const action = "audit.verify";
  return perform(context, { permission: "view", action, attempt: "verify the audit log" }, async () => {
    const evidence = await gatherEvidence(runtime, fromServerLog);
    const verdict = await verifyChain(runtime.db, runtime, { ...evidence, notedHead: head, signal: runtime.stopping });
    const done = await auditedAlone(context, {
      action,
      outcome: verdict.ok ? "ok" : "failed",
      phrase: verdict.ok ? "verified the audit log" : "found the audit log broken",
      details: { problem: verdict.problem?.message, entries: verdict.entries, head: verdict.head, notedHead: head },
    });
    return withResult(done, verdict);
  });
}

/** A person or token is known only through entries that the actor may read. */
export async function whoInLog(context: Context, actorId: string): Promise<Choice> {
  await authorizeList(context, "the audit log");
  return (await findActor(context, actorId, await visibleEntries(context))).choice;
}
