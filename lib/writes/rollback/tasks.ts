import { isUnreadable } from "@/lib/core/terraform/unreadable";
import type { TaskTools } from "@/lib/platform/workers/task";
import { defineTasks } from "@/lib/platform/workers/task";
import { contentDigest } from "@/lib/state/apps/content-digest";
import { type Restoration, restore } from "./restore";

export interface Restored {
  bytes: Uint8Array;
  contentDigest: string;
}

/** `previewed` is the content digest of the version that the operator saw. */
function restoreState(
  input: Restoration & { previewed: string | null },
  { hasher }: TaskTools,
): Restored | { problem: string } {
  if (contentDigest(hasher, input.target) !== input.previewed) {
    return { problem: "The bucket now gives other bytes for it than were previewed. Choose another version." };
  }
  try {
    const bytes = new Uint8Array(restore(input));
    return { bytes, contentDigest: contentDigest(hasher, bytes) };
  } catch (error) {
    if (isUnreadable(error)) return { problem: error.message };
    throw error;
  }
}

function digestOfStoredState(bytes: Uint8Array, { hasher }: TaskTools): string {
  return contentDigest(hasher, bytes);
}

export const rollbackTasks = defineTasks({ restoreState, digestOfStoredState });
