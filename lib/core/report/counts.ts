import type { Counts } from "@/lib/core/diff/model";
import { plural } from "@/lib/core/text/words";

/** As Terraform ends a plan. Outputs are counted only where they are all that changes. */
export function countsInWords({ add, change, destroy, import: imports, forget }: Counts, outputs = 0): string {
  const onlyOutputs = outputs > 0 && add + change + destroy + imports + forget === 0;
  return [
    ...(imports > 0 ? [`${imports} to import`] : []),
    `${add} to add, ${change} to change, ${destroy} to destroy`,
    ...(forget > 0 ? [`${forget} to forget`] : []),
    ...(onlyOutputs ? [`${plural(outputs, "output")} to change`] : []),
  ].join(", ");
}
