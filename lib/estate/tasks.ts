import { createHash } from "node:crypto";
import { searchText } from "@/lib/search/readable";
import { parseInstance } from "@/lib/versions/instance-rows";
import type { TaskTools } from "@/lib/workers/task";
import { realObject } from "./real-object";

export * from "@/lib/blame/tasks";
export * from "@/lib/environments/tasks";
export * from "@/lib/graph/tasks";
export * from "@/lib/search/tasks";

export interface Derived {
  bodyHash: string;
  object: string | null;
  text: string;
}

export function deriveFromInstances(bodies: string[], { hasher }: TaskTools): Derived[] {
  return bodies.map((body) => {
    const instance = parseInstance(body);
    const object = realObject(instance);
    return {
      bodyHash: createHash("md5").update(body).digest("hex"),
      object: object ? hasher.structure(object) : null,
      text: searchText(instance),
    };
  });
}
