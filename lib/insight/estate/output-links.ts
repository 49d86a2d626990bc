/** Who reads whose outputs. */

import { and, eq, sql } from "drizzle-orm";
import * as z from "zod";
import { authorizeList } from "@/lib/access/acts/authorize";
import { groupBy } from "@/lib/core/lists/group-by";
import { can } from "@/lib/core/permissions/access";
import { among, storable } from "@/lib/platform/db/columns";
import type { Context } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { bucketAddress } from "@/lib/platform/storage/backends";
import { parseInstance } from "@/lib/state/apps/instance-rows";
import { getApp, visibleApps } from "@/lib/state/apps/service";
import { apps, instances } from "@/lib/state/apps/tables";
import { loadContents } from "@/lib/state/apps/version-store";
import { candidatesIn } from "@/lib/state/sync/find-by-name";
import { type AppRef, appRef, appRefSchema } from "./app-ref";
import { foldCase } from "./readable";
import { chooseProducer, heldOutputs, outdatedOutputs, type Target, targetOf } from "./remote-state";
import { estateApps, estateResources } from "./tables";
import { catchUp } from "./upkeep";

export const outputLinkSchema = z.object({
  consumer: appRefSchema,
  address: z.string().describe("Of the consumer's `terraform_remote_state`."),
  producer: appRefSchema.nullable().describe("Null if it is not among the apps that you can see."),
  target: z.string().describe("The state that the consumer's configuration names."),
  outputs: z.array(z.string()).describe("The outputs that the consumer's state holds."),
  outdated: z.array(z.string()).describe("Those that the producer has since changed or removed."),
});

export type OutputLink = z.infer<typeof outputLinkSchema>;

interface Producer {
  app: AppRef;
  bucket: string | undefined;
  stateId: string | null;
}

/** The HTTP backend's address holds a name, which each source maps to keys of its own. */
function keysFor(runtime: Runtime, { backend, key }: Target): string[] {
  if (key === undefined) return [];
  if (backend !== "http") return [storable(key)];
  const candidates = runtime.sources.flatMap((source) => candidatesIn(source, key));
  return [...new Set(candidates.map((app) => storable(app.key)))];
}

/** Hidden apps take part in the choice, or a reader of one would be credited to a visible namesake. */
async function producersByKey({ db, sources }: Runtime, keys: string[]): Promise<Map<string, Producer[]>> {
  const buckets = new Map(sources.map(({ id, backend }) => [id, backend?.bucket]));
  const rows = await db
    .select({ app: appRef, sourceId: apps.sourceId, stateId: estateApps.stateId })
    .from(apps)
    .leftJoin(estateApps, eq(estateApps.appId, apps.id))
    .where(and(among(apps.key, keys), among(apps.sourceId, [...buckets.keys()])));
  return groupBy(
    rows.map(({ app, sourceId, stateId }) => ({ app, stateId, bucket: buckets.get(sourceId) })),
    ({ app }) => app.key,
  );
}

function describeTarget({ backend, bucket, key }: Target): string {
  if (key === undefined) return `a state in the ${backend} backend`;
  return bucket ? `${bucketAddress(backend, bucket)}/${key}` : key;
}

/** `mentioning` skips the data sources whose settings lack that text. */
export async function listOutputLinks(context: Context, mentioning = ""): Promise<OutputLink[]> {
  await authorizeList(context, "who reads outputs");
  const { runtime, actor } = context;
  await catchUp(runtime);
  const held = estateResources;
  const rows = await runtime.db
    .select({ consumer: appRef, body: instances.body })
    .from(held)
    .innerJoin(apps, eq(apps.id, held.appId))
    .innerJoin(instances, and(eq(instances.appId, held.appId), eq(instances.id, held.id)))
    .where(
      and(
        sql`${held.type} = 'terraform_remote_state'`,
        visibleApps(context),
        sql`strpos(${held.text}, ${foldCase(mentioning)}) > 0`,
      ),
    )
    .orderBy(held.appKey, held.appId, held.address);
  const reads = rows.map(({ consumer, body }) => {
    const { address, attributes } = parseInstance(body);
    const target = targetOf(attributes);
    return { consumer, address, target, keys: keysFor(runtime, target), outputs: heldOutputs(attributes) };
  });
  const candidates = await producersByKey(runtime, [...new Set(reads.flatMap(({ keys }) => keys))]);
  const contents = await loadContents(
    runtime.db,
    [...candidates.values()].flat().flatMap(({ stateId }) => stateId ?? []),
  );
  return reads.map(({ consumer, address, target, keys, outputs }) => {
    const chosen = chooseProducer(
      target,
      keys.flatMap((key) => candidates.get(key) ?? []),
    );
    const producer = chosen && can(actor, "view", chosen.app) ? chosen : undefined;
    const published = contents.get(producer?.stateId ?? "")?.outputs;
    return {
      consumer,
      address,
      producer: producer?.app ?? null,
      target: describeTarget(target),
      outputs: [...(outputs?.keys() ?? [])],
      outdated: outputs && published ? outdatedOutputs(outputs, published) : [],
    };
  });
}

export interface OutputReader {
  app: AppRef;
  outputs: string[];
}

/** The other apps that hold any of these outputs of an app. */
export async function readersOfOutputs(
  context: Context,
  appId: string,
  names: readonly string[],
): Promise<OutputReader[]> {
  const app = await getApp(context, appId);
  if (names.length === 0) return [];
  // Any configuration that names the app spells this part of its name, even in a URL.
  const word = app.name.match(/[a-z\d]+/gi)?.at(-1);
  const links = (await listOutputLinks(context, word)).filter(
    ({ producer, consumer }) => producer?.id === app.id && consumer.id !== app.id,
  );
  return [...groupBy(links, ({ consumer }) => consumer.id).values()].flatMap((own) => {
    const read = new Set(own.flatMap(({ outputs }) => outputs));
    const outputs = names.filter((name) => read.has(name));
    return own[0] && outputs.length > 0 ? [{ app: own[0].consumer, outputs }] : [];
  });
}
