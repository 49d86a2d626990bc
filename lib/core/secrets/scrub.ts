/** Masks what is already stored under what has been learned since. Ids and digests do not change. */

import { isDeepStrictEqual } from "node:util";
import type { Check, Instance, Output, Plan } from "@/lib/core/terraform/model";
import { textsOfStates } from "./mask-state";
import { Masking } from "./masking";
import type { Lessons, MaskingContext } from "./model";
import { maskPlanValues, planSubjects, textsOfPlan } from "./plan-values";
import type { Subject } from "./walker";

/** From any number of versions of one app. */
export interface Stored {
  instances: Instance[];
  outputs: Output[][];
  checks: Check[][];
}

export interface Scrubbed<T> {
  scrubbed: T;
  /** What was readable can be a secret now, as under a path that is newly marked. */
  lessons: Lessons;
  /** Reading the files again would teach more. */
  needsFiles?: boolean;
}

function keepIfEqual<T>(original: T, scrubbed: T): T {
  return isDeepStrictEqual(original, scrubbed) ? original : scrubbed;
}

/** Each instance and list that needs no change is returned as the very same object. */
export function scrubStored(stored: Stored, context: MaskingContext): Scrubbed<Stored> {
  const masking = new Masking(context);
  const { subjects } = masking;
  // An instance's own marks were applied when it was first masked.
  const ofInstance = (instance: Instance): Subject => subjects.attributes(instance, instance.attributes, []);
  const ofOutput = ({ name, value, sensitive }: Output): Subject => subjects.named("output", name, value, sensitive);
  masking.learn(stored.instances.map(ofInstance));
  masking.learn(stored.outputs.flat().map(ofOutput));
  const { masker } = masking;
  const scrubbed: Stored = {
    instances: stored.instances.map((instance) =>
      keepIfEqual(instance, {
        ...masking.identity(instance),
        attributes: masker.walk(ofInstance(instance)),
        marks: instance.marks.map((path) => masker.path(path)),
        dependencies: instance.dependencies.map((address) => masker.address(address)),
        ...(instance.identity !== undefined && { identity: masker.walk(subjects.loose(instance.identity)) }),
      }),
    ),
    outputs: stored.outputs.map((list) =>
      keepIfEqual(
        list,
        list.map((output) => ({ ...output, value: masker.walk(ofOutput(output)) })),
      ),
    ),
    checks: stored.checks.map((list) =>
      keepIfEqual(
        list,
        list.map((check) => masking.check(check)),
      ),
    ),
  };
  const texts = textsOfStates(scrubbed.instances, scrubbed.outputs.flat(), scrubbed.checks.flat());
  return { scrubbed, lessons: masking.lessons([], texts), needsFiles: masker.metMaskedUnderMark };
}

/** The very same plan if it needs no change. */
export function scrubPlan(plan: Plan, context: MaskingContext): Scrubbed<Plan> {
  const masking = new Masking(context);
  masking.learn(planSubjects(plan, masking.subjects, new Map()));
  const scrubbed = keepIfEqual(plan, maskPlanValues(plan, masking, new Map()));
  return { scrubbed, lessons: masking.lessons([], textsOfPlan(scrubbed)) };
}
