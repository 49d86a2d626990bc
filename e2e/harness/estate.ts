/** The sample estate in a running Statehouse, for testing the views across apps. */

import { search } from "@/lib/insight/search/service";
import type { Context } from "@/lib/platform/runtime/context";
import { storeEstate } from "./installation";
import { startRuntime, type TestRuntime } from "./runtime";

export async function startWithEstate(): Promise<TestRuntime> {
  const house = await startRuntime();
  await storeEstate(house.store);
  await house.sync();
  return house;
}

/** Someone who may see only the apps that match. */
export function seeing({ admin }: TestRuntime, ...patterns: string[]): Context {
  const grants = patterns.map((pattern) => ({ pattern, role: "viewer" as const }));
  return { ...admin, actor: { ...admin.actor, kind: "user", role: null, grants } };
}

export async function writeStates({ store }: TestRuntime, name: string, ...states: Buffer[]): Promise<void> {
  for (const state of states) await store.put(`${name}.tfstate`, state);
}

/** Every result of a search, as "app address". */
export async function findAll(
  { admin }: TestRuntime,
  q: string,
  { history, as = admin }: { history?: boolean; as?: Context } = {},
): Promise<string[]> {
  const { items } = await search(as, { q, limit: 1000, history });
  return items.map(({ app, address }) => `${app.name} ${address}`);
}
