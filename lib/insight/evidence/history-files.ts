/** Who had access, and which rules were in force, as rows of a spreadsheet. */

import { inBatches } from "@/lib/core/lists/in-batches";
import { loadAccessHistory } from "@/lib/insight/access-history/access";
import { loadRuleHistory, ruleInWords } from "@/lib/insight/access-history/rules";
import { overlaps, type Span } from "@/lib/insight/access-history/spans";
import { endOf, type Period } from "@/lib/insight/audit/period";
import { type CsvCell, csvLines } from "@/lib/platform/http/csv";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { maskedNow } from "@/lib/state/masking/typed-text";

type Row = Record<string, CsvCell>;

const ENDS = ["from", "until", "givenBy", "givenInEntry", "endedBy", "endedInEntry"];
const ACCESS = ["holderKind", "holder", "kind", "access", "apps", ...ENDS, "note", "holderId"];
const RULES = ["pattern", "rule", "approvals", "highFindingApprovals", ...ENDS, "note"];
const UNKNOWN = "not known";

function endsOf({ from, until }: Span<unknown>): Row {
  return {
    ...(from === "unknown"
      ? { from: UNKNOWN }
      : { from: from.at.toISOString(), givenBy: from.by, givenInEntry: from.entry }),
    ...(until === "unknown"
      ? { until: UNKNOWN }
      : { until: until?.at.toISOString(), endedBy: until?.by, endedInEntry: until?.entry }),
  };
}

function during<Value>(spans: Span<Value>[], { from, to }: Period): Span<Value>[] {
  return spans.filter((span) => overlaps(span, new Date(from), endOf(to)));
}

/** They come from entries, which cannot be scrubbed, so they are masked as the log is whenever it is shown. */
async function* maskedCells(runtime: Runtime, columns: string[], rows: Row[]): AsyncGenerator<CsvCell[]> {
  for (const batch of inBatches(rows, 1000))
    for (const row of await maskedNow(runtime, "", batch)) yield columns.map((column) => row[column]);
}

export async function* accessLines(runtime: Runtime, period: Period): AsyncGenerator<string> {
  const { compare } = new Intl.Collator("en");
  const rows = during(await loadAccessHistory(runtime), period)
    .sort(
      ({ value: a }, { value: b }) =>
        compare(a.holderKind, b.holderKind) || compare(a.holder, b.holder) || compare(a.holderId, b.holderId),
    )
    .map((span) => ({ ...span.value, ...endsOf(span) }));
  yield* csvLines(ACCESS, maskedCells(runtime, ACCESS, rows));
}

export async function* ruleLines(runtime: Runtime, period: Period): AsyncGenerator<string> {
  const rows = during(await loadRuleHistory(runtime.db), period).map((span) => {
    const { pattern, approvals, highFindingApprovals, doubtful } = span.value;
    const note = doubtful && "The log does not show for certain that this rule held, or for which apps";
    return { pattern, rule: ruleInWords(span.value), approvals, highFindingApprovals, note, ...endsOf(span) };
  });
  yield* csvLines(RULES, maskedCells(runtime, RULES, rows));
}
