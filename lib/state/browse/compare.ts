import * as z from "zod";
import type { Diff } from "@/lib/core/diff/model";
import { receiveDiff } from "@/lib/platform/diffs/large";
import { cached } from "@/lib/platform/runtime/cache";
import type { Context } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { loadSides, type VersionPair } from "@/lib/state/apps/sides";
import type { App, Version } from "@/lib/state/apps/tables";
import { versionTasks } from "@/lib/state/apps/tasks";
import { readableBefore } from "@/lib/state/apps/version-store";
import { bodyToShow, openVersion } from "./resources";
import { requireReadable, versionOf } from "./versions";

/** The caller has authorised the app. */
export function diffVersions(runtime: Runtime, app: App, pair: VersionPair): Promise<Diff> {
  const { db } = runtime;
  for (const version of [pair.before, pair.after]) if (version) requireReadable(version);
  return cached(runtime, `diff ${pair.before?.id} ${pair.after?.id} ${app.scrubsDone}`, async () => {
    const [sides] = await loadSides(db, app.id, [pair]);
    if (!sides) throw new Error("A pair of versions has two sides.");
    for (const side of [sides.before, sides.after])
      side.bodies = await Promise.all(side.bodies.map((body) => bodyToShow(db, body)));
    return receiveDiff(await runtime.workers.run(versionTasks.diffStored, sides));
  });
}

export interface ChosenPair {
  app: App;
  /** Undefined when `to` is the first readable version. */
  from: Version | undefined;
  to: Version;
}

/** `to` defaults to the head, and `from` to the readable version before it. */
export async function choosePair(
  context: Context,
  appId: string,
  chosen: { from?: string; to?: string },
): Promise<ChosenPair> {
  const { app, version: to } = await openVersion(context, appId, chosen.to || "head");
  if (chosen.from) return { app, to, from: (await openVersion(context, appId, chosen.from)).version };
  const before = await readableBefore(context.runtime.db, to);
  return { app, to, from: before?.status === "pending" ? await versionOf(context.runtime, app, before.id) : before };
}

export async function compareVersions(
  context: Context,
  appId: string,
  chosen: { from?: string; to?: string },
): Promise<Diff> {
  const { app, from, to } = await choosePair(context, appId, chosen);
  return diffVersions(context.runtime, app, { before: from, after: to });
}

export const pairQuery = z.object({
  from: z.string().optional().describe("Default: the readable version before `to`."),
  to: z.string().optional().describe("Default: the head."),
});
