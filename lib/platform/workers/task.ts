import type { Hasher, MaskingRules } from "@/lib/core/secrets/model";

/** The second argument of every task. */
export interface TaskTools {
  hasher: Hasher;
  rules: MaskingRules;
}
