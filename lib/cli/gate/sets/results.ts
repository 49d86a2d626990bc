/** What became of each plan of an apply, and what to do next. */
import { plural } from "@/lib/core/text/words";
import type { Outcome } from "../apply";
import { say, sayRows } from "../output";

const WORDS = {
  applied: "Applied.",
  "applied-before": "Already applied.",
  empty: "No changes.",
  failed: "Failed.",
  interrupted: "Interrupted, so it may be partly applied.",
  stale: "Stale.",
  unapproved: "Not approved.",
  unsubmitted: "Not applied.",
  held: "Not applied.",
  busy: "Not applied.",
  refused: "Not applied.",
  error: "Not applied.",
  stopped: "Not started, since this command was told to stop.",
};

type Kind = keyof typeof WORDS;

export interface Result {
  label: string;
  kind: Kind;
  detail?: string;
}

/** By the code of the gate's refusal. */
const REFUSALS: Record<string, Kind> = {
  stale: "stale",
  failed: "failed",
  open: "unapproved",
  "changes-requested": "unapproved",
  "not-submitted": "unsubmitted",
  "other-file": "unsubmitted",
  "other-meaning": "unsubmitted",
  closed: "unsubmitted",
  "out-of-order": "held",
  applying: "busy",
  busy: "busy",
};

/** The first that fits is given. */
const NEXT_STEPS: [Kind[], string][] = [
  [["failed"], "Fix what failed. Then plan and submit again, have the new plans approved, and apply."],
  [["interrupted"], "Plan and submit again, have the new plans approved, and apply."],
  [["stale"], "Plan and submit again, and apply. Plans that come out the same keep their approval."],
  [["unsubmitted"], "Submit these files, have them approved, and run this again."],
  [["unapproved"], "Have the rest approved, and run this again."],
  [
    ["busy"],
    "Wait for the other apply to end, then plan and submit again. One whose job has died soon counts as failed.",
  ],
  [["error", "refused", "held"], "Deal with what is named above, and run this again."],
  [["stopped"], "Run this again to apply the rest."],
];

export function isDone({ kind }: Result): boolean {
  return kind === "applied" || kind === "applied-before" || kind === "empty";
}

/** Something other than the gate's verdict kept it from starting anything, as a token without the right does. */
export function couldNotRun(results: Result[]): boolean {
  const has = (...kinds: Kind[]): boolean => results.some(({ kind }) => kinds.includes(kind));
  return has("error") && !has("applied", "failed", "interrupted");
}

export function resultOf(label: string, outcome: Outcome): Result {
  if (outcome.kind === "empty") return { label, kind: "empty" };
  if (outcome.kind === "refused")
    return { label, kind: REFUSALS[outcome.status] ?? "refused", detail: outcome.reasons.join(" ") };
  const { exitCode, reported, interrupted, error } = outcome;
  if (exitCode !== 0 && interrupted) return { label, kind: "interrupted" };
  if (exitCode !== 0) return { label, kind: "failed", detail: error ?? `Its apply ended with status ${exitCode}.` };
  return { label, kind: "applied", detail: reported ? undefined : "Statehouse could not be told so." };
}

export function summarise(results: Result[], { badFiles, url }: { badFiles: number; url: string | undefined }): void {
  const [done, all] = [results.filter(isDone).length, results.length + badFiles];
  say(`${done} of ${plural(all, "plan")} done. ${url ?? ""}`.trimEnd());
  sayRows(results.map(({ label, kind, detail }) => [label, detail ? `${WORDS[kind]} ${detail}` : WORDS[kind]]));
  if (badFiles > 0) say(`${plural(badFiles, "file")} could not be used: see the first lines above.`);
  const [, next] = NEXT_STEPS.find(([kinds]) => results.some(({ kind }) => kinds.includes(kind))) ?? [];
  if (next) say(`Next: ${next}`);
}
