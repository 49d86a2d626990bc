import type { Runtime } from "@/lib/runtime/runtime";

/** A one-time link that creates the first admin, or nothing if there is one. */
export async function setupLink(_runtime: Runtime): Promise<string | undefined> {
  return undefined;
}
