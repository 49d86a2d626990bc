import { createHash } from "node:crypto";
import { realObject } from "@/lib/core/diff/real-object";
import type { TaskTools } from "@/lib/platform/workers/task";
import { defineTasks } from "@/lib/platform/workers/task";
import { parseInstance } from "@/lib/state/apps/instance-rows";
import { searchText } from "./readable";
import { wholeValueHashes } from "./whole-values";

export interface Derived {
  bodyHash: string;
  object: string | null;
  text: string;
  /** As a PostgreSQL array. */
  wholes: string;
}

function deriveFromInstances(bodies: string[], { hasher }: TaskTools): Derived[] {
  return bodies.map((body) => {
    const instance = parseInstance(body);
    const object = realObject(instance);
    return {
      bodyHash: createHash("md5").update(body).digest("hex"),
      object: object ? hasher.structure(object) : null,
      text: searchText(instance),
      wholes: `{${wholeValueHashes(instance)}}`,
    };
  });
}

export const estateTasks = defineTasks({ deriveFromInstances });
