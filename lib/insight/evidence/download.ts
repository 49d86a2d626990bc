/** All that an audit asks for, in one archive. Each part is there only if its reader could also get it by itself. */
import { createHash } from "node:crypto";
import { auditedAlone, withResult } from "@/lib/access/acts/audited";
import { perform } from "@/lib/access/acts/authorize";
import type { AuditEvent } from "@/lib/access/audit/record";
import type { AuditEntry } from "@/lib/access/audit/tables";
import { entriesAfter } from "@/lib/access/audit/walk";
import { can } from "@/lib/core/permissions/access";
import { changeColumns, changeRow, entryColumns, entryLine, entryRow, mapped } from "@/lib/insight/audit/export";
import type { ReportFilter } from "@/lib/insight/audit/filter";
import { resolveFilter } from "@/lib/insight/audit/queries";
import { everyChange } from "@/lib/insight/audit/report";
import { type Coverage, coverageOf } from "@/lib/insight/audit/report-scope";
import { everyEntry, verifyAudit } from "@/lib/insight/audit/service";
import { showEntries } from "@/lib/insight/audit/shown";
import { inChunks } from "@/lib/platform/http/attachment";
import { csvLines } from "@/lib/platform/http/csv";
import { type ZippedFile, zipResponse } from "@/lib/platform/http/zip";
import type { Context } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { accessLines, ruleLines } from "./history-files";
import { FILES } from "./names";
import { readmeOf, tallyOf } from "./readme";

type TextFile = [name: string, lines: Iterable<string> | AsyncIterable<string>];

const ACTION = "audit.download";
const MASKED_AT_ONCE = 1000;

/** In the chain's order, up to the entry `last`. */
async function* wholeLog(runtime: Runtime, last: number): AsyncGenerator<string> {
  const batch: AuditEntry[] = [];
  const lines = async (): Promise<string[]> => (await showEntries(runtime, batch.splice(0))).map(entryLine);
  for await (const entry of entriesAfter(runtime.db, undefined, runtime.stopping)) {
    if (entry.seq > last) break;
    if (batch.push(entry) === MASKED_AT_ONCE) yield* await lines();
  }
  yield* await lines();
}

/** Each file is read to its end before the next is asked for, so the README can say what the others hold. */
async function* textFiles(context: Context, coverage: Coverage): AsyncGenerator<TextFile> {
  const { runtime, actor } = context;
  const { from, to } = coverage.scope;
  const tally = new Map<string, number>();
  const rows = mapped(everyChange(context, coverage.scope), (change) => {
    tally.set(tallyOf(change), (tally.get(tallyOf(change)) ?? 0) + 1);
    return changeRow(change);
  });
  yield [FILES.changes, csvLines(changeColumns, rows)];

  const withAccess = can(actor, "audit");
  if (withAccess) {
    yield [FILES.access, accessLines(runtime, { from, to })];
    yield [FILES.rules, ruleLines(runtime, { from, to })];
  }

  const { condition } = await resolveFilter(context, { from, to });
  yield [FILES.periodLog, csvLines(entryColumns, mapped(everyEntry(runtime, condition, false), entryRow))];

  const verdict = can(actor, "view") ? await verifyAudit(context) : undefined;
  if (verdict) {
    yield [FILES.wholeLog, wholeLog(runtime, verdict.ok ? verdict.entries : Number.POSITIVE_INFINITY)];
    yield [FILES.verification, [`${JSON.stringify(verdict, null, 2)}\n`]];
  }
  const { url } = runtime.settings;
  yield [FILES.readme, [readmeOf({ reader: actor.name, url, coverage, tally, withAccess, verdict })]];
}

async function* withChecksums(
  files: AsyncIterable<TextFile>,
  onMade: (sha256: string) => Promise<unknown>,
): AsyncGenerator<ZippedFile> {
  let sums = "";
  for await (const [name, lines] of files) {
    const hash = createHash("sha256");
    yield [
      name,
      mapped(inChunks(lines), (chunk) => {
        hash.update(chunk);
        return chunk;
      }),
    ];
    sums += `${hash.digest("hex")}  ${name}\n`;
  }
  await onMade(createHash("sha256").update(sums).digest("hex"));
  yield [FILES.checksums, inChunks([sums])];
}

/** Audited before anything is read, and again with its checksum, which ties every file to the signed log. */
export function downloadEvidence(context: Context, filter: ReportFilter): Promise<Response> {
  const act = { permission: "view", action: ACTION, attempt: "download evidence for an audit", app: "any" } as const;
  return perform(context, act, async () => {
    const coverage = await coverageOf(context, filter);
    const { scope } = coverage;
    const event = (phrase: string, sha256?: string): AuditEvent => ({
      action: ACTION,
      phrase,
      details: { ...scope, sha256 },
    });
    const begun = await auditedAlone(context, event("began to download evidence for an audit"));
    const files = withChecksums(textFiles(context, coverage), (sha256) =>
      auditedAlone(context, event("had evidence for an audit made", sha256)),
    );
    return withResult(begun, zipResponse(`evidence-${scope.from}-to-${scope.to}.zip`, files));
  });
}
