import pLimit, { type LimitFunction } from "p-limit";
import { type Runtime, shared } from "@/lib/platform/runtime/runtime";

declare module "@/lib/platform/runtime/runtime" {
  interface Memory {
    largeFiles: LimitFunction;
  }
}

const LARGE_BYTES = 24_000_000;

/** Large files take turns, so that memory holds one of them at a time however many apps are being read. */
export function withinMemory<T>(runtime: Runtime, bytes: number, work: () => Promise<T>): Promise<T> {
  return bytes <= LARGE_BYTES ? work() : shared(runtime, "largeFiles", () => pLimit(1))(work);
}
