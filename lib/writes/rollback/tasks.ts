import { isUnreadable } from "@/lib/core/terraform/unreadable";
import { type SentDiff, sendDiff } from "@/lib/platform/diffs/large";
import type { TaskTools } from "@/lib/platform/workers/task";
import { defineTasks } from "@/lib/platform/workers/task";
import { contentDigest } from "@/lib/state/apps/content-digest";
import { parseInstance } from "@/lib/state/apps/instance-rows";
import { outlookOf, type Versions } from "./outlook";
import { pickerOf } from "./picks";
import { type Restoration, restore, restorePart } from "./restore";

export interface Restored {
  bytes: Uint8Array;
  contentDigest: string;
}

export interface Problem {
  problem: string;
}

/** `previewed` is the content digest of the version that the operator saw. */
type Previewed = Restoration & { previewed: string | null };

function made({ target, previewed }: Previewed, { hasher }: TaskTools, make: () => Buffer): Restored | Problem {
  if (contentDigest(hasher, target) !== previewed) {
    return { problem: "The bucket now gives other bytes for it than were previewed. Choose another version." };
  }
  try {
    const bytes = new Uint8Array(make());
    return { bytes, contentDigest: contentDigest(hasher, bytes) };
  } catch (error) {
    if (isUnreadable(error)) return { problem: error.message };
    throw error;
  }
}

function restoreState(input: Previewed, tools: TaskTools): Restored | Problem {
  return made(input, tools, () => restore(input));
}

function restoreSelection(
  input: Previewed & { head: Uint8Array; previewedHead: string | null; selection: string[] },
  tools: TaskTools,
): Restored | Problem {
  if (contentDigest(tools.hasher, input.head) !== input.previewedHead)
    return { problem: "The bucket now gives other bytes for the current state than were previewed. Preview again." };
  return made(input, tools, () => restorePart({ ...input, isPicked: pickerOf(input.selection, tools.hasher) }));
}

/** As JSON, which crosses to the main thread far quicker than the objects would. */
function outlookOfRestore(
  input: Record<"head" | "older" | "shared" | "selection", string[]> & Pick<Versions, "sharedNames">,
  { hasher, rules }: TaskTools,
): { diff: SentDiff; rest: string } {
  const versions = {
    head: input.head.map(parseInstance),
    older: input.older.map(parseInstance),
    shared: input.shared.map(parseInstance),
    sharedNames: input.sharedNames,
  };
  const { diff, ...rest } = outlookOf(versions, pickerOf(input.selection, hasher), rules.schemas);
  return { diff: sendDiff(diff), rest: JSON.stringify(rest) };
}

function digestOfStoredState(bytes: Uint8Array, { hasher }: TaskTools): string {
  return contentDigest(hasher, bytes);
}

export const rollbackTasks = defineTasks({ restoreState, restoreSelection, outlookOfRestore, digestOfStoredState });
