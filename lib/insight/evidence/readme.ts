import { headlineOf, type Verdict } from "@/lib/access/audit/verdict";
import { visible } from "@/lib/core/report/lines";
import { plural } from "@/lib/core/text/words";
import type { Change } from "@/lib/insight/audit/change";
import { inUtc, momentInWords } from "@/lib/insight/audit/period";
import type { Coverage } from "@/lib/insight/audit/report-scope";
import { outcomeLabels } from "@/lib/review/attribution/outcomes";
import { FILES } from "./names";

export interface Contents {
  reader: string;
  url: string;
  coverage: Coverage;
  /** Of the rows that were written, by `tallyOf`. */
  tally: Map<string, number>;
  withAccess: boolean;
  /** Absent for a reader who sees only some apps. */
  verdict?: Verdict;
}

export function tallyOf({ outcome, explanation, rollback }: Change): string {
  if (rollback?.restored) return "Some resources restored";
  if (outcome !== "unreviewed") return outcomeLabels[outcome];
  if (!explanation) return "Unreviewed, not explained";
  return explanation.signedOff ? "Unreviewed, signed off" : "Unreviewed, explained and not signed off";
}

function changes({
  coverage: { scope, appLabel, apps, unreadApps, externalApps },
  tally,
  verdict,
}: Contents): string[] {
  const chosen = [
    appLabel,
    scope.pattern && `matching ${scope.pattern}`,
    !verdict && "of those that the reader may see",
  ];
  const total = [...tally.values()].reduce((sum, count) => sum + count, 0);
  return [
    FILES.changes,
    `  ${plural(total, "change")} to state in ${[plural(apps, "app"), ...chosen].filter(Boolean).join(", ")}. Oldest first.`,
    ...[...tally].sort().map(([what, count]) => `    ${what}: ${count}`),
    "  `rule` is the rule in force when the apply or rollback began, and `ruleEntries` are the log's entries that set it.",
    "  Where `restored` has a number, only that many resources came back from `rollbackTo`, and not the whole state.",
    "  Where `writerVerified` is false, the writer is only what the client's lock said.",
    ...(unreadApps > 0
      ? [`  IT MAY BE INCOMPLETE: the history of ${plural(unreadApps, "app")} was not fully read.`]
      : []),
    ...(externalApps > 0
      ? [
          `  Statehouse cannot read the state of ${plural(externalApps, "app")}, and lists only the applies that it approved.`,
        ]
      : []),
  ];
}

function histories({ withAccess }: Contents): string[] {
  if (!withAccess) return [`${FILES.access} and ${FILES.rules} are left out: they need the audit permission.`];
  return [
    FILES.access,
    "  Each right that anyone held at any time in the period, over any app, with the log's entries that gave and ended it.",
    "  An empty `until` means that it still held when this was made. `not known` means that the log does not say.",
    "  A group's rights are its members' too. The audit permission brings the viewer role on every app.",
    "  Groups from single sign-on are as of each person's last sign-in. A personal token has at most its owner's rights.",
    "",
    FILES.rules,
    "  Each approval rule that was in force in the period. Where several match an app, the strictest of each setting",
    "  wins. Where none does, a plan needs 1 approval.",
  ];
}

function log({ verdict }: Contents): string[] {
  const period = [
    FILES.periodLog,
    "  The period's entries of the audit log that the reader may see, newest first.",
    "",
  ];
  if (!verdict)
    return [...period, `${FILES.wholeLog} and ${FILES.verification} are left out: they need a role on every app.`];
  return [
    ...period,
    `${FILES.wholeLog} and ${FILES.verification}`,
    "  The whole log from its first entry, and the server's check of its hashes, signatures and checkpoints.",
    `  ${headlineOf(verdict)}. ${verdict.message}`,
    ...verdict.limits.map((limit) => `  - ${limit}`),
  ];
}

export function readmeOf(contents: Contents): string {
  const { reader, url, coverage, verdict } = contents;
  const lines = [
    "Evidence from Statehouse",
    "",
    `Server:  ${url}`,
    `Period:  ${momentInWords(coverage.scope.from)} to ${momentInWords(coverage.scope.to)}, both included`,
    `Made:    ${inUtc(new Date())}, for ${reader}`,
    "",
    "Every time is in UTC. No file holds the value of any attribute. In the CSV files, text that a spreadsheet",
    "would run as a formula has a leading '.",
    "",
    ...changes(contents),
    "",
    ...histories(contents),
    "",
    ...log(contents),
    "",
    "To check this download, with no server:",
    `  statehouse audit verify THIS.zip   the checksums${verdict ? ", and the log's chain of hashes" : ""}`,
    `  sha256sum -c ${FILES.checksums}            the checksums alone, once unpacked`,
    `Checksums show damage, but anyone can write new ones. The server's audit log holds the SHA-256 of ${FILES.checksums},`,
    "in the entry that says that this download was made: compare the two.",
  ];
  return `${lines.map(visible).join("\n")}\n`;
}
