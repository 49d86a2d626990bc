/** V8 lets a worker's garbage lie for as long as the heap has room, and after a huge file that is hundreds of megabytes. */

import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { isMainThread } from "node:worker_threads";

const CROWDED_BYTES = 250_000_000;

let collect: (() => void) | undefined;

export function collectIfCrowded(): void {
  if (getHeapStatistics().used_heap_size < CROWDED_BYTES) return;
  if (!collect) setFlagsFromString("--expose-gc");
  collect ??= runInNewContext("gc") as () => void;
  collect();
}

/** Frees a task's own copy of a file, which its message would keep until the task ends. */
export function discard({ buffer, byteLength }: Uint8Array): void {
  if (!isMainThread && byteLength === buffer.byteLength) structuredClone(buffer, { transfer: [buffer as ArrayBuffer] });
}
