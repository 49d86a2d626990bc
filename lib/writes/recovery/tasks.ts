import type { Change, Diff } from "@/lib/core/diff/model";
import { diffStates } from "@/lib/core/diff/states";
import { maskStatePair } from "@/lib/core/secrets/mask-state";
import type { Knowledge } from "@/lib/core/secrets/model";
import type { State } from "@/lib/core/terraform/model";
import type { Passphrase } from "@/lib/core/terraform/passphrase";
import { type RawState, readState } from "@/lib/core/terraform/read";
import { isUnreadable } from "@/lib/core/terraform/unreadable";
import { type SentDiff, sendDiff } from "@/lib/platform/diffs/large";
import { defineTasks, maskingContext, type TaskTools } from "@/lib/platform/workers/task";
import { findMixedKeys, findTwins } from "@/lib/writes/rollback/conflicts";
import { keptForm, pickerOf } from "@/lib/writes/rollback/picks";
import { restore, restorePart } from "@/lib/writes/rollback/restore";
import type { Sides, Way } from "./model";

const NAMED = 100;

export interface Files {
  refused: Uint8Array;
  /** Absent where there is no state, or it has no bytes. */
  head?: Uint8Array;
  passphrase?: Passphrase;
  knowledge: Knowledge;
}

type Problem = { problem: string };

interface Pair {
  refused: RawState;
  head: RawState | undefined;
  diff: Diff;
  sides: Sides;
  /** Every address of `sides.onlyRefused`. */
  added: string[];
}

function named(addresses: string[]): Sides["contested"] {
  const distinct = [...new Set(addresses)];
  return { count: distinct.length, addresses: distinct.slice(0, NAMED) };
}

function whyNotAdd(added: string[], before: State, after: State): string | null {
  if (before.format !== "v4" || after.format !== "v4") return "Only states of format 4 can be joined.";
  const [mixed] = findMixedKeys(
    added,
    before.instances.map(({ address }) => address),
  );
  if (mixed) return `The two index ${mixed.block} differently, as with count and for_each.`;
  const picked = new Set(added);
  const arriving = after.instances.filter(({ address }) => picked.has(address));
  const twin = findTwins(arriving, before.instances, before.instances).find(({ certain }) => certain);
  return twin ? `${twin.restored} and ${twin.other} would manage one object.` : null;
}

function pairOf({ passphrase, knowledge, ...files }: Files, tools: TaskTools): Pair | Problem {
  let refused: RawState | undefined;
  let head: RawState | undefined;
  try {
    refused = readState(files.refused, { passphrase });
    head = files.head && readState(files.head, { passphrase });
  } catch (error) {
    if (!isUnreadable(error)) throw error;
    // The reader's advice is for someone who made the file by hand.
    const [cause] = error.message.split(/(?<=\.) /);
    return { problem: `${refused ? "The current state" : "The refused write"} cannot be read. ${cause}` };
  }
  const current = head ?? { ...refused, instances: [], outputs: [] };
  const [before, after] = maskStatePair(current, refused, maskingContext(tools, knowledge));
  const diff = diffStates(before, after, { schemas: tools.rules.schemas });
  const taken = new Set(before.instances.map(({ address }) => address));
  const sideOf = ({ action, deposed, address }: Change): "onlyCurrent" | "onlyRefused" | "contested" | "changed" => {
    if (action === "delete") return "onlyCurrent";
    if (action === "create") return deposed || taken.has(address) ? "contested" : "onlyRefused";
    return action === "replace" ? "contested" : "changed";
  };
  const managed = diff.changes.filter(({ mode }) => mode === "managed");
  const on = (side: ReturnType<typeof sideOf>): string[] =>
    managed.flatMap((change) => (sideOf(change) === side ? change.address : []));
  const added = on("onlyRefused");
  const sides = {
    identical: managed.length + diff.outputs.length === 0,
    sameLineage: current.lineage === refused.lineage || current.instances.length + current.outputs.length === 0,
    onlyCurrent: named(on("onlyCurrent")),
    onlyRefused: named(added),
    contested: named(on("contested")),
    changed: on("changed").length + diff.outputs.length,
    whyNotAdd: current.lineage === refused.lineage ? whyNotAdd(added, before, after) : "Their lineages differ.",
  };
  return { refused, head, diff, sides, added };
}

export interface Compared {
  diff: SentDiff;
  sides: Sides;
  serials: Record<"head" | "refused", number | null>;
}

function compareRefusedWrite(files: Files, tools: TaskTools): Compared | Problem {
  const pair = pairOf(files, tools);
  if ("problem" in pair) return pair;
  const serials = { head: pair.head?.serial ?? null, refused: pair.refused.serial };
  // Two runs counted their serials apart, so the lower is not the older, and neither is a fault.
  const notices = pair.diff.notices.filter(({ code }) => !code.includes("serial"));
  return { diff: sendDiff({ ...pair.diff, notices }), sides: pair.sides, serials };
}

function makeRecoveredState(
  files: Files & { way: Way },
  tools: TaskTools,
): { bytes: Uint8Array; serial: number } | Problem {
  const pair = pairOf(files, tools);
  if ("problem" in pair) return pair;
  const { refused: target, head, passphrase, way } = files;
  const [now, sent] = [pair.head?.serial ?? 0, pair.refused.serial ?? 0];
  try {
    if (way === "add" && head) {
      // Above both, so that pushing the run's own errored.tfstate afterwards cannot undo the join.
      const serial = Math.max(now, sent) + 1;
      const isPicked = pickerOf(keptForm(pair.added, tools.hasher), tools.hasher);
      return { serial, bytes: new Uint8Array(restorePart({ head, target, serial, passphrase, isPicked })) };
    }
    const serial = Math.max(now + 1, sent);
    const envelope = pair.head?.encrypted && !pair.refused.encrypted ? head : undefined;
    return { serial, bytes: new Uint8Array(restore({ target, serial, envelope, passphrase })) };
  } catch (error) {
    if (isUnreadable(error)) return { problem: error.message };
    throw error;
  }
}

export const recoveryTasks = defineTasks({ compareRefusedWrite, makeRecoveredState });
