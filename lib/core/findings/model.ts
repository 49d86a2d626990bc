import type { PlanDiff } from "@/lib/core/diff/model";
import type { Path } from "@/lib/core/terraform/value";

/** Something in a plan that deserves a reviewer's eye. */
export interface Finding {
  rule: string;
  severity: "high" | "medium" | "low";
  address: string;
  deposed?: string;
  /** What happens and why it matters, in a sentence or two. */
  message: string;
  /** The path of the diff row that shows it. */
  path?: Path;
  /** Resources that depend on what is destroyed. */
  dependents?: string[];
  /** HCL to copy, such as a `moved` block. */
  snippet?: string;
}

/** A plan's diff with its findings. It is what a reviewer is shown. */
export interface AssessedDiff extends PlanDiff {
  findings: Finding[];
}
