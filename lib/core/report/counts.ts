import type { Counts } from "@/lib/core/diff/model";

/** As Terraform ends a plan. */
export function countsInWords({ add, change, destroy, import: imports, forget }: Counts): string {
  return [
    ...(imports > 0 ? [`${imports} to import`] : []),
    `${add} to add, ${change} to change, ${destroy} to destroy`,
    ...(forget > 0 ? [`${forget} to forget`] : []),
  ].join(", ");
}
