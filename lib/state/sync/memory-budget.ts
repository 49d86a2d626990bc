import pLimit, { type LimitFunction } from "p-limit";
import { isUrgent } from "@/lib/platform/process/urgency";
import { type Runtime, shared } from "@/lib/platform/runtime/runtime";

declare module "@/lib/platform/runtime/runtime" {
  interface Memory {
    largeFiles: LimitFunction;
    urgentLargeFiles: LimitFunction;
  }
}

const LARGE_BYTES = 24_000_000;

/**
 * Large files take turns, so that memory holds one of them at a time however many apps are being read. One that
 * Terraform waits for may be a second.
 */
export function withinMemory<T>(runtime: Runtime, bytes: number, work: () => Promise<T>): Promise<T> {
  if (bytes <= LARGE_BYTES) return work();
  return shared(runtime, isUrgent() ? "urgentLargeFiles" : "largeFiles", () => pLimit(1))(work);
}
