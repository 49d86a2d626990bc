/** Checks a download, or an export of the log, with no server and no secret. */
import { createHash } from "node:crypto";
import * as z from "zod";
import { hashEntry } from "@/lib/access/audit/chain";
import { type Problem, type Verdict, verdictSchema } from "@/lib/access/audit/verdict";
import { listed, plural } from "@/lib/core/text/words";
import { parsedOr } from "@/lib/insight/access-history/spans";
import { entrySchema } from "@/lib/insight/audit/json";
import { FILES } from "./names";

const lineSchema = entrySchema.extend({ masked: z.boolean().optional() });
type Line = z.infer<typeof lineSchema>;

interface Link {
  seq: number;
  hash: string;
}

interface Walked {
  end: Link;
  problem?: Problem;
  /** Entries whose own text was masked, so that their hash could not be worked out again. */
  unchecked: number[];
  notedAt?: number;
}

const NEWLINE = 10;

function sha256(bytes: Uint8Array): string {
  return createHash("sha256").update(bytes).digest("hex");
}

function broken(problem: Problem, entries = 0): Verdict {
  const { message } = problem;
  return { ok: false, entries, head: null, problem, message, checkpoints: [], lossAccepted: false, limits: [] };
}

/** As views of the file, since a long log is more than one string can hold. */
function linesOf(file: Uint8Array): Uint8Array[] {
  const lines: Uint8Array[] = [];
  for (let start = 0; start < file.length; ) {
    const found = file.indexOf(NEWLINE, start);
    const end = found < 0 ? file.length : found;
    if (end - start > 1) lines.push(file.subarray(start, end));
    start = end + 1;
  }
  return lines;
}

function jsonIn(bytes: Uint8Array | undefined): unknown {
  return parsedOr(new TextDecoder().decode(bytes), undefined);
}

function hashOf(previous: Link, line: Line): string {
  const { actor: actorName, app: appKey, subject: subjectLabel } = line;
  const [at, details] = [new Date(line.at), JSON.stringify(line.details)];
  return hashEntry(previous.hash, { ...line, actorName, appKey, subjectLabel, at, details });
}

/** An export is newest first and a download oldest first, so the lines are put in order by their numbers. */
function walk(file: Uint8Array, notedHead: string | undefined): Walked {
  const numbered = linesOf(file).map((bytes) => ({
    bytes,
    seq: Number((jsonIn(bytes) as Partial<Link>)?.seq) || Number.MAX_SAFE_INTEGER,
  }));
  const walked: Walked = { end: { seq: 0, hash: "" }, unchecked: [] };
  const failed = (kind: Problem["kind"], message: string): Walked => ({
    ...walked,
    problem: { kind, seq: walked.end.seq + 1, message },
  });
  for (const { bytes } of numbered.sort((a, b) => a.seq - b.seq)) {
    const seq = walked.end.seq + 1;
    const line = lineSchema.safeParse(jsonIn(bytes)).data;
    if (!line) return failed("altered", `The line for entry ${seq} cannot be read.`);
    if (line.seq < seq) return failed("altered", `Entry ${line.seq} is there twice.`);
    if (line.seq > seq)
      return failed(
        "missing",
        `Entry ${seq} is missing or cannot be read. Only a whole log, with no filter, can be checked.`,
      );
    if (hashOf(walked.end, line) !== line.hash) {
      if (!line.masked)
        return failed("altered", `Entry ${seq} was altered, or the one before it was replaced along with its hash.`);
      walked.unchecked.push(seq);
    }
    if (line.hash === notedHead) walked.notedAt = seq;
    walked.end = { seq, hash: line.hash };
  }
  return walked;
}

export function isLog(file: Uint8Array): boolean {
  return lineSchema.safeParse(jsonIn(linesOf(file.subarray(0, 1_000_000))[0])).success;
}

export function checkLog(file: Uint8Array, notedHead?: string): Verdict {
  const { end, problem, unchecked, notedAt } = walk(file, notedHead);
  if (problem) return broken(problem, end.seq);
  if (notedHead !== undefined && notedAt === undefined) {
    const message = `The noted head is not in this log, which ends at entry ${end.seq}. The head is newer or from another log, or this one was rewritten.`;
    return broken({ kind: "cut", seq: end.seq + 1, message }, end.seq);
  }
  const noted = notedAt === undefined ? "" : ` The noted head is entry ${notedAt}.`;
  const masked = `A secret or a redacted title is masked in ${plural(unchecked.length, "entry", "entries")}, whose text could not be checked: ${listed(unchecked.map(String), 20)}.`;
  return {
    ...{ ok: true, entries: end.seq, head: end.hash || null, problem: null, checkpoints: [], lossAccepted: false },
    message: `${plural(end.seq - unchecked.length, "entry", "entries")} checked.${noted}`,
    limits: [
      ...(unchecked.length > 0 ? [masked] : []),
      "Only the server can check signatures, so the file could have been cut short or written anew. Give the head below to the server's own check, with --head.",
      "The hashes do not cover a line's `sentence` and `shown`, which hold titles and reasons.",
    ],
  };
}

function checksumProblem(files: ReadonlyMap<string, Uint8Array>, sums: Uint8Array): string | undefined {
  const pairs = new TextDecoder().decode(sums).matchAll(/^([0-9a-f]{64}) [ *](.+?)\r?$/gm);
  const expected = new Map([...pairs].map(([, hash, name = ""]) => [name, hash]));
  for (const name of new Set([...expected.keys(), ...Object.values(FILES)])) {
    const file = files.get(name);
    if (!file && expected.has(name)) return `${name} is missing.`;
    if (file && name !== FILES.checksums && sha256(file) !== expected.get(name))
      return `${name} does not match its checksum. Saving a file from a spreadsheet changes it too.`;
  }
  return expected.has(FILES.changes) ? undefined : `${FILES.changes} is missing.`;
}

export function checkDownload(files: ReadonlyMap<string, Uint8Array>, notedHead?: string): Verdict {
  const sums = files.get(FILES.checksums) ?? new Uint8Array();
  const altered = (message: string): Verdict => broken({ kind: "altered", seq: 0, message });
  const problem = checksumProblem(files, sums);
  if (problem) return altered(problem);
  const tie = `Anyone can write new checksums. The server's audit.download entry for this download must have the sha256 ${sha256(sums)}.`;
  const log = files.get(FILES.wholeLog);
  if (!log) {
    if (notedHead) return altered(`This download has no ${FILES.wholeLog}, so the noted head cannot be looked for.`);
    const limits = [
      `The log's chain was not checked: ${FILES.wholeLog} is only in a download by someone with a role on every app.`,
      tie,
    ];
    return { ...altered(""), ok: true, problem: null, message: "Every file matches its checksum.", limits };
  }
  const verdict = checkLog(log, notedHead);
  if (!verdict.ok) return verdict;
  const server = verdictSchema.safeParse(jsonIn(files.get(FILES.verification))).data;
  if (!server) return altered(`${FILES.verification} is missing or cannot be read.`);
  if (server.problem)
    return broken({ ...server.problem, message: `The server found the log broken: ${server.message}` }, server.entries);
  if (server.head !== verdict.head) {
    const message = `The log ends at entry ${verdict.entries}, and not with the head that the server verified, entry ${server.entries}.`;
    return broken({ kind: "cut", seq: verdict.entries + 1, message }, verdict.entries);
  }
  const accepted = server.lossAccepted
    ? ["The server says that entries were lost, and that the loss was accepted."]
    : [];
  return {
    ...verdict,
    lossAccepted: server.lossAccepted,
    message: `Every file matches its checksum. ${verdict.message}`,
    limits: [...accepted, ...verdict.limits, tie],
  };
}
