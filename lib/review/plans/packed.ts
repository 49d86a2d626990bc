/** Plans as stored. */

import { inBatches } from "@/lib/core/lists/in-batches";
import type { Plan } from "@/lib/core/terraform/model";
import { CHANGES_PER_PART, packParts, partsOf, readPart } from "@/lib/platform/diffs/parts";

/** The first part is everything but the changes. */
export function packPlan({ changes, ...rest }: Plan): Uint8Array {
  return packParts([rest, ...inBatches(changes, CHANGES_PER_PART)]);
}

export function unpackPlan(packed: Uint8Array): Plan {
  const [rest, ...changes] = partsOf(packed).map(readPart);
  return { ...(rest as Plan), changes: (changes as Plan["changes"][]).flat() };
}
