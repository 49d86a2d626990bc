/** Which app a `terraform_remote_state` reads. Hidden apps take part, or their readers would go to a visible namesake. */

import { eq } from "drizzle-orm";
import { among } from "@/lib/platform/db/columns";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { appIdOf } from "@/lib/state/apps/naming";
import { type AppStatus, appStatus } from "@/lib/state/apps/status";
import { type App, apps, versions } from "@/lib/state/apps/tables";
import { publishedOutputs } from "@/lib/state/masking/tables";
import { candidatesIn } from "@/lib/state/sync/find-by-name";
import type { Target } from "./target";

export interface Producer {
  app: App;
  status: AppStatus;
  /** The target does not name this app's source, but has its key and holds a value that it has published. */
  assumed: boolean;
}

interface Place {
  appId: string;
  assumed: boolean;
}

/** Where the target's state would be, best first. An app in another bucket is never it. */
function placesOf({ sources, settings }: Runtime, { backend, bucket, key, host }: Target): Place[] {
  if (key === undefined) return [];
  if (backend === "http") {
    // This Statehouse may go by another host name inside the network, or that may be another Statehouse.
    const assumed = host !== new URL(settings.url).hostname;
    const writable = sources.filter((source) => source.settings.writable);
    return (writable.length > 0 ? writable : sources)
      .flatMap((source) => candidatesIn(source, key))
      .map(({ id }) => ({ appId: id, assumed }));
  }
  const named = sources.filter((source) => source.backend?.type === backend && source.backend.bucket === bucket);
  if (named.length > 0) return named.map((source) => ({ appId: appIdOf(source, key), assumed: false }));
  // The folder store has no bucket, but may hold copies of one's states.
  return sources.filter((source) => !source.backend).map((source) => ({ appId: appIdOf(source, key), assumed: true }));
}

/** In the order of `reads`, whose `digests` are of the outputs that each holds. */
export async function producersOf(
  runtime: Runtime,
  reads: readonly { target: Target; digests: string[] }[],
): Promise<(Producer | undefined)[]> {
  const { db } = runtime;
  const wanted = reads.map(({ target, digests }) => {
    const places = placesOf(runtime, target);
    return { places, digests: places.some(({ assumed }) => assumed) ? digests : [] };
  });
  const rows = await db
    .select({ app: apps, status: versions.status })
    .from(apps)
    .leftJoin(versions, eq(versions.id, apps.headId))
    .where(among(apps.id, [...new Set(wanted.flatMap(({ places }) => places.map(({ appId }) => appId)))]));
  const known = new Map(rows.map(({ app, status }) => [app.id, { app, status: appStatus(app, status && { status }) }]));
  const published = await db
    .select({ appId: publishedOutputs.appId, digest: publishedOutputs.digest })
    .from(publishedOutputs)
    .where(among(publishedOutputs.digest, [...new Set(wanted.flatMap(({ digests }) => digests))]));
  const evidence = new Set(published.map(({ appId, digest }) => appId + digest));
  return wanted.map(({ places, digests }) => {
    const found = places.flatMap(({ appId, assumed }) => {
      const producer = known.get(appId);
      return producer && (!assumed || digests.some((digest) => evidence.has(appId + digest)))
        ? { ...producer, assumed }
        : [];
    });
    return found.find(hasState) ?? found[0];
  });
}

export function hasState({ status }: Producer): boolean {
  return status !== "deleted" && status !== "empty" && status !== "new";
}
