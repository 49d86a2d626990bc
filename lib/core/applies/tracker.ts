/** Follows an apply through the tool's standard output, as people read it or as `-json`. */
import { stripVTControlCharacters } from "node:util";
import { groupBy } from "@/lib/core/lists/group-by";
import { parseAddress } from "@/lib/core/terraform/address";
import { mapOr, textOf } from "@/lib/core/terraform/fields";
import type { Unmasked } from "@/lib/core/terraform/value";
import { type ApplyError, LETTERS, MOST_TIMED, type ProgressReport, type Step } from "./model";
import { errorInJson, jsonIn } from "./read-errors";

/** The tools name what runs every 10 seconds, and without `-json` they tell of a failure only at the very end. */
const SILENT_MS = 35_000;

type Phase = "start" | "done" | "failed";

const PHRASES: Record<string, [action: string, Phase]> = Object.fromEntries(
  [
    ["create", "Creating", "Creation"],
    ["update", "Modifying", "Modifications"],
    ["delete", "Destroying", "Destruction"],
    ["read", "Reading", "Read"],
  ].flatMap(([action = "", doing = "", noun]): [string, [string, Phase]][] => [
    [`${doing}...`, [action, "start"]],
    [`Still ${doing.toLowerCase()}...`, [action, "start"]],
    [`${noun} complete`, [action, "done"]],
    [`${noun} errored`, [action, "failed"]],
  ]),
);
const TRACKED = new Set(Object.values(PHRASES).map(([action]) => action));

/** A provisioner's output has its name in brackets before the colon, so it never fits. */
const PROGRESS_LINE =
  /^((?:[^\s"]|"(?:[^"\\]|\\.)*")+)(?: \(deposed object (\w+)\))?: ((?:Still )?\w+\.\.\.|\w+ (?:complete|errored))/;
const LONGEST_READ = 4000;

interface Tracked extends Step {
  change: number;
  /** The actions that are not done yet. */
  left: string[];
  begun?: { at: number; heardAt: number };
  failed?: boolean;
}

function isHalfway({ actions, left }: Tracked): boolean {
  return left.length > 0 && left.length < actions.length;
}

/** As an error names it when it gives no address: without its module and keys. */
function blockOf({ address }: Step): string {
  const { mode, type, name } = parseAddress(address) ?? {};
  return `${mode === "data" ? "data." : ""}${type}.${name}`;
}

export class Tracker {
  /** Those that `-json` gave. */
  readonly errors: ApplyError[] = [];
  private readonly steps: Tracked[];
  private readonly byAddress: Map<string, Tracked[]>;
  private byBlock: Map<string, Tracked[]> | undefined;
  private heardAny = false;

  constructor(changes: readonly Step[]) {
    this.steps = changes.map(({ address, deposed, actions: all }, change) => {
      const actions = all.filter((action) => TRACKED.has(action));
      return { address, deposed, actions, change, left: actions };
    });
    this.byAddress = groupBy(this.steps, ({ address }) => address);
  }

  read(printed: string, now: number): void {
    const json = printed.startsWith('{"@level"') ? jsonIn(printed) : undefined;
    const error = json === undefined ? undefined : errorInJson(json);
    if (error) this.errors.push(error);
    const message = json === undefined ? printed : (textOf(mapOr(json as Unmasked)["@message"]) ?? "");
    const line = stripVTControlCharacters(message.slice(0, LONGEST_READ));
    const [, address = "", deposed, phrase = ""] = PROGRESS_LINE.exec(line) ?? [];
    const [action, phase] = PHRASES[phrase] ?? [];
    // A replacement deposes its old object under a key that the plan cannot know, and `-json` gives no key.
    const open = this.byAddress.get(address)?.filter(({ left, failed }) => action && left.includes(action) && !failed);
    const step = open?.find((one) => one.deposed === deposed) ?? open?.find((one) => !one.deposed) ?? open?.[0];
    if (!step) return;
    this.heardAny = true;
    step.begun = phase === "start" ? { at: step.begun?.at ?? now, heardAt: now } : undefined;
    step.failed = phase === "failed";
    if (phase === "done") step.left = step.left.filter((other) => other !== action);
  }

  /** Gives the error its change, if only one fits. That change has failed, unless it was done: a postcondition. */
  place(error: ApplyError): ApplyError {
    const { address = "" } = error;
    this.byBlock ??= groupBy(this.steps, blockOf);
    const exact = this.byAddress.get(address);
    const named = exact ?? this.byBlock.get(address) ?? [];
    const begun = named.filter((one) => one.begun || one.failed);
    const [step] = exact ? [...begun, ...exact] : named.length === 1 ? named : [];
    if (!step) return error;
    step.failed = step.left.length > 0;
    return { ...error, change: step.change };
  }

  /** Undefined until the tool has named a resource: some options silence it, and all would then seem to wait. */
  snapshot(now: number): Omit<ProgressReport, "sequence"> | undefined {
    if (!this.heardAny) return undefined;
    const running: ProgressReport["running"] = [];
    const letters = this.steps.map((step) => {
      const { actions, left, begun, failed, change } = step;
      if (actions.length === 0) return LETTERS.untracked;
      if (failed) return isHalfway(step) ? LETTERS.failedHalfway : LETTERS.failed;
      if (left.length === 0) return LETTERS.done;
      if (!begun) return isHalfway(step) ? LETTERS.halfway : LETTERS.waiting;
      if (now - begun.heardAt > SILENT_MS) return LETTERS.unknown;
      if (running.length < MOST_TIMED) running.push({ change, seconds: Math.round((now - begun.at) / 1000) });
      return LETTERS.running;
    });
    return { states: letters.join(""), running };
  }
}
