/** Masks what is already stored under what has been learned since. Ids and digests do not change. */
import { isDeepStrictEqual } from "node:util";
import type { Check, Instance, Output, Plan } from "@/lib/core/terraform/model";
import { Masking } from "./masking";
import type { MaskingContext, RawSecrets } from "./model";
import { maskPlanValues, planSubjects } from "./plan-values";
import type { Subject } from "./walker";

/** From any number of versions of one app. */
export interface Stored {
  instances: Instance[];
  outputs: Output[][];
  checks: Check[][];
}

function start(context: MaskingContext, secrets: RawSecrets): Masking {
  const masking = new Masking(context);
  for (const secret of secrets.raw) masking.learner.learn(secret);
  return masking;
}

function keepIfEqual<T>(original: T, scrubbed: T): T {
  return isDeepStrictEqual(original, scrubbed) ? original : scrubbed;
}

/** Each instance and list that needs no change is returned as the very same object. */
export function scrubStored(
  stored: Stored,
  context: MaskingContext,
  secrets: RawSecrets,
): Stored & { changed: boolean } {
  const masking = start(context, secrets);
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
  const parts = ["instances", "outputs", "checks"] as const;
  return { ...scrubbed, changed: parts.some((part) => scrubbed[part].some((item, at) => item !== stored[part][at])) };
}

/** The very same object if it needs no change. */
export function scrubPlan(plan: Plan, context: MaskingContext, secrets: RawSecrets): Plan {
  const masking = start(context, secrets);
  masking.learn(planSubjects(plan, masking.subjects, new Map()));
  return keepIfEqual(plan, maskPlanValues(plan, masking, new Map()));
}
