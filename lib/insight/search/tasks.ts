import type { Instance, Output } from "@/lib/core/terraform/model";
import { mapOf } from "@/lib/core/terraform/value";
import { defineTasks } from "@/lib/platform/workers/task";
import { parseInstance } from "@/lib/state/apps/instance-rows";
import { type Matched, matchInstance } from "./match";
import type { Term } from "./query";

function matchInstances(input: {
  bodies: (string | null)[];
  terms: Term[];
}): ((Matched & Pick<Instance, "address" | "deposed" | "type">) | undefined)[] {
  return input.bodies.map((body) => {
    if (body === null) return undefined;
    const instance = parseInstance(body);
    const { address, deposed, type } = instance;
    const matched = matchInstance(instance, input.terms);
    return matched && { address, ...(deposed && { deposed }), type, ...matched };
  });
}

/** Each list is the JSON of one state's masked outputs. */
function matchOutputs(input: { lists: string[]; terms: Term[] }): (Matched & { name: string })[][] {
  return input.lists.map((list) =>
    (JSON.parse(list) as Output[]).flatMap(({ name, value }) => {
      const matched = matchInstance({ address: name, attributes: mapOf([[name, value]]) }, input.terms);
      return matched ? { name, ...matched } : [];
    }),
  );
}

export const searchTasks = defineTasks({ matchInstances, matchOutputs });
