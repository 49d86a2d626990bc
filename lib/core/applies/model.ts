/** What a job says of its apply. Pure, so that the command and the browser may import it. */
import type { PlannedChange } from "@/lib/core/terraform/model";

export const MOST_ERRORS = 20;
export const LONGEST_SUMMARY = 1000;
export const LONGEST_DETAIL = 2000;
export const LONGEST_PLACE = 500;
export const MOST_TIMED = 100;

export interface ApplyError {
  summary: string;
  detail?: string;
  /** Without its module and key, where the tool names only the block. */
  address?: string;
  file?: string;
  line?: number;
  /** Its position among the plan's changes. */
  change?: number;
}

/** Progress names a change by its position in the plan, so it holds no address and nothing to mask. */
export const LETTERS = {
  untracked: "-",
  waiting: "w",
  running: "r",
  done: "d",
  failed: "f",
  unknown: "u",
  /** One of a replacement's two actions is done, and the other has not begun. */
  halfway: "h",
  failedHalfway: "x",
} as const;

export interface ProgressReport {
  /** Rises with each report, so that a late one undoes nothing. */
  sequence: number;
  /** One of `LETTERS` for each of the plan's changes. */
  states: string;
  running: { change: number; seconds: number }[];
}

/** In the order in which they are listed. */
export const stepStates = ["failed", "unknown", "running", "halfway", "waiting", "done"] as const;
export type StepState = (typeof stepStates)[number];
export type StepCounts = Record<StepState, number>;

const STATES = new Map<string, StepState>([
  ...stepStates.map((state) => [LETTERS[state], state] as const),
  [LETTERS.failedHalfway, "failed"],
]);

export function stateOfLetter(letter: string): StepState | undefined {
  return STATES.get(letter);
}

export function countSteps(states: string): StepCounts {
  const counts = { failed: 0, unknown: 0, running: 0, halfway: 0, waiting: 0, done: 0 };
  for (const letter of states) {
    const state = STATES.get(letter);
    if (state) counts[state]++;
  }
  return counts;
}

/** Once an apply is over nothing runs, and after a success nothing is left to do. */
export function statesAtEnd(states: string, succeeded: boolean): string {
  return succeeded ? states.replace(/[^-]/g, LETTERS.done) : states.replaceAll(LETTERS.running, LETTERS.unknown);
}

export type Step = Pick<PlannedChange, "address" | "deposed" | "actions">;
