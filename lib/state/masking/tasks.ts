import type { Knowledge, RawSecrets } from "@/lib/core/secrets/model";
import { scrubStored } from "@/lib/core/secrets/scrub";
import type { Check, Output } from "@/lib/core/terraform/model";
import type { TaskTools } from "@/lib/platform/workers/task";
import { defineTasks } from "@/lib/platform/workers/task";
import { type InstanceRow, parseInstance, toInstanceRow } from "@/lib/state/apps/instance-rows";

interface StoredContents {
  versionId: string;
  outputs: Output[];
  checks: Check[];
}

/** Gives back only what it changed. */
function scrubIndexed(
  input: { bodies: string[]; contents: StoredContents[]; knowledge: Knowledge; secrets: RawSecrets },
  tools: TaskTools,
): { rows: InstanceRow[]; contents: StoredContents[] } {
  const instances = input.bodies.map(parseInstance);
  const stored = {
    instances,
    outputs: input.contents.map(({ outputs }) => outputs),
    checks: input.contents.map(({ checks }) => checks),
  };
  const scrubbed = scrubStored(stored, { ...tools, knowledge: input.knowledge }, input.secrets);
  return {
    rows: scrubbed.instances.filter((instance, index) => instance !== instances[index]).map(toInstanceRow),
    contents: input.contents.flatMap((old, index) => {
      const [outputs = old.outputs, checks = old.checks] = [scrubbed.outputs[index], scrubbed.checks[index]];
      return outputs === old.outputs && checks === old.checks ? [] : [{ versionId: old.versionId, outputs, checks }];
    }),
  };
}

export const maskingTasks = defineTasks({ scrubIndexed });
