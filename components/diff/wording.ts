/** What the screen calls things. Between two environments nothing happens: a resource is only on one side, or differs. */
import type { Mark } from "@/lib/core/diff-view/model";
import { marks } from "./marks";

/** The names of two environments: the one drawn as `-`, then the one drawn as `+`. */
export type Environments = readonly [string, string];

export function environmentWords(mark: Mark, environments: Environments | undefined): string | undefined {
  if (!environments) return undefined;
  if (mark === "delete") return `only in ${environments[0]}`;
  return mark === "create" ? `only in ${environments[1]}` : "different";
}

/** Only a plan says that it destroys. What leaves a state may live on, as after `state rm`. */
export function markWords(mark: Mark, view: { isPlan: boolean; environments?: Environments }): string {
  return environmentWords(mark, view.environments) ?? marks[mark][view.isPlan ? "planned" : "done"];
}
