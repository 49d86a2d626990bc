/** Pure, so that the browser may import it. */
import type { Finding } from "@/lib/core/findings/model";
import type { Path } from "@/lib/core/terraform/value";

export type Severity = Finding["severity"];

/** One attribute's drift to one value. A deleted object is one, with an empty path. */
export interface DriftedAttribute {
  /** Random. It lasts from check to check while the value does, so an acceptance never covers another value. */
  id: string;
  address: string;
  deposed?: string;
  path: Path;
  severity: Severity | null;
  /** Of its findings. */
  rules: string[];
  foundAt: string;
}

export const LONGEST_ACCEPTANCE_DAYS = 366;
export const LONGEST_INTERVAL_HOURS = 24 * 92;
