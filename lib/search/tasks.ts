import type { Instance } from "@/lib/terraform/model";
import { parseInstance } from "@/lib/versions/instance-rows";
import { type Matched, matchInstance } from "./match";
import type { Term } from "./query";

export function matchInstances(input: {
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
