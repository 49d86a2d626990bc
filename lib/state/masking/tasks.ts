import { groupBy } from "@/lib/core/lists/group-by";
import type { Knowledge, Lessons } from "@/lib/core/secrets/model";
import { scrubStored } from "@/lib/core/secrets/scrub";
import type { Probe, Sketch } from "@/lib/core/secrets/sketch";
import { anyOf } from "@/lib/core/secrets/sketch";
import { maskTyped, type Typed } from "@/lib/core/secrets/typed";
import type { Check, Output } from "@/lib/core/terraform/model";
import { defineTasks, maskingContext, type TaskTools } from "@/lib/platform/workers/task";
import { type InstanceRow, parseInstance, toInstanceRow } from "@/lib/state/apps/instance-rows";

export interface StoredContents {
  versionId: string;
  outputs: Output[];
  checks: Check[];
}

export interface MaskedTexts<T> {
  texts: Typed<T>;
  lessons: Lessons;
}

/** Gives back only what it changed. */
function scrubIndexed(
  input: { bodies: string[]; contents: StoredContents[]; knowledge: Knowledge },
  tools: TaskTools,
): { rows: InstanceRow[]; contents: StoredContents[]; lessons: Lessons; needsFiles?: boolean } {
  const instances = input.bodies.map(parseInstance);
  const stored = {
    instances,
    outputs: input.contents.map(({ outputs }) => outputs),
    checks: input.contents.map(({ checks }) => checks),
  };
  const { scrubbed, ...taught } = scrubStored(stored, maskingContext(tools, input.knowledge));
  return {
    ...taught,
    rows: scrubbed.instances.filter((instance, index) => instance !== instances[index]).map(toInstanceRow),
    contents: input.contents.flatMap((old, index) => {
      const [outputs = old.outputs, checks = old.checks] = [scrubbed.outputs[index], scrubbed.checks[index]];
      return outputs === old.outputs && checks === old.checks ? [] : [{ versionId: old.versionId, outputs, checks }];
    }),
  };
}

/** For each sketch, whether it may hold any. A probe with no app is for every app. */
function probeSketches(input: {
  sketches: { appId: string; bits: Sketch }[];
  probes: { appId: string; probe: Probe }[];
}): boolean[] {
  const byApp = groupBy(input.probes, ({ appId }) => appId);
  const tests = new Map(Array.from(byApp, ([appId, own]) => [appId, anyOf(own.map(({ probe }) => probe))]));
  return input.sketches.map(({ appId, bits }) => ["", appId].some((scope) => tests.get(scope)?.(bits)));
}

function maskTypedText(input: { texts: unknown; knowledge: Knowledge }, tools: TaskTools): MaskedTexts<unknown> {
  return maskTyped(input.texts, { ...tools, knowledge: input.knowledge });
}

function maskTypedTextOfApps(inputs: { texts: unknown; knowledge: Knowledge }[], tools: TaskTools): unknown[] {
  return inputs.map((input) => maskTypedText(input, tools).texts);
}

/** For one text that is about several apps. Each result is masked for the apps before it too. */
function maskTypedTextInTurn(
  input: { texts: unknown; knowledge: Knowledge[] },
  tools: TaskTools,
): MaskedTexts<unknown>[] {
  const results: MaskedTexts<unknown>[] = [];
  for (const knowledge of input.knowledge)
    results.push(maskTypedText({ texts: results.at(-1)?.texts ?? input.texts, knowledge }, tools));
  return results;
}

export const maskingTasks = defineTasks({
  maskTypedText,
  maskTypedTextInTurn,
  maskTypedTextOfApps,
  scrubIndexed,
  probeSketches,
});
