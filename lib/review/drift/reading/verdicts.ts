/**
 * A refresh-only plan does not say what the configuration wants, so in turn with normal plans it would find and clear
 * the same drift each time. What the last normal plan said of a value holds while that value and the configuration do.
 */
import { objectKey } from "@/lib/core/diff/model";
import type { Hasher } from "@/lib/core/secrets/model";
import type { Plan, PlannedChange } from "@/lib/core/terraform/model";
import { type Difference, essenceOf } from "./differences";

export type Verdict = "undone" | "kept";

/** By a keyed hash of the configuration, the variables, the attribute and its real value. */
export type Verdicts = Record<string, Verdict>;

type Real = Pick<Difference, "path" | "after">;

export interface Memory {
  recall(object: PlannedChange, real: Real): Verdict | undefined;
  note(object: PlannedChange, real: Real, verdict: Verdict): void;
  /** For the next check. */
  verdicts: Verdicts;
}

/** `earlier` is given for a refresh-only plan, which only recalls. A normal plan only notes. */
export function memoryOf({ meaning }: Plan, hasher: Hasher, earlier?: Verdicts): Memory {
  const keyOf = (object: PlannedChange, { path, after }: Real): string =>
    hasher.structure(
      JSON.stringify([meaning.configuration, meaning.variables, objectKey(object), path, essenceOf(after, "in-order")]),
    );
  const verdicts = earlier ?? {};
  return {
    verdicts,
    recall: (object, real) => earlier?.[keyOf(object, real)],
    note(object, real, verdict) {
      if (!earlier) verdicts[keyOf(object, real)] = verdict;
    },
  };
}
