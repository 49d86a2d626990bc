/** What the screen calls things. Between two environments nothing happens: a resource is only on one side, or differs. */
import type { Mark } from "@/lib/core/diff-view/model";

/** The names of two environments: the one drawn as `-`, then the one drawn as `+`. */
export type Environments = readonly [string, string];

export function environmentWords(mark: Mark, environments: Environments | undefined): string | undefined {
  if (!environments) return undefined;
  if (mark === "delete") return `only in ${environments[0]}`;
  return mark === "create" ? `only in ${environments[1]}` : "different";
}
