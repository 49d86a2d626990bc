/** Who reads whose outputs. */

import { and, eq, sql } from "drizzle-orm";
import * as z from "zod";
import { authorizeList } from "@/lib/access/acts/authorize";
import { groupBy } from "@/lib/core/lists/group-by";
import { can } from "@/lib/core/permissions/access";
import { remoteDigests } from "@/lib/core/secrets/remote-outputs";
import type { Output } from "@/lib/core/terraform/model";
import type { Value } from "@/lib/core/terraform/value";
import type { Context } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { bucketAddress } from "@/lib/platform/storage/backends";
import { hasState, type Producer, producersOf } from "@/lib/review/dependencies/producers";
import { type Target, targetOf } from "@/lib/review/dependencies/target";
import { type AppRef, appRef, appRefSchema } from "@/lib/state/apps/app-ref";
import { parseInstance } from "@/lib/state/apps/instance-rows";
import { getApp, visibleApps } from "@/lib/state/apps/service";
import { apps, instances } from "@/lib/state/apps/tables";
import { loadContents } from "@/lib/state/apps/version-store";
import { foldCase } from "./readable";
import { heldOutputs, outdatedOutputs } from "./remote-state";
import { estateApps, estateResources } from "./tables";
import { catchUp } from "./upkeep";

export const outputLinkSchema = z.object({
  consumer: appRefSchema,
  address: z.string().describe("Of the consumer's `terraform_remote_state`."),
  producer: appRefSchema.nullable().describe("Null if it is not among the apps that you can see."),
  assumed: z
    .boolean()
    .describe("The target does not name the producer's source. Its key and a value that it published match."),
  status: z
    .enum(["no-state", "outdated", "unchecked", "current"])
    .describe("`no-state`: the producer is deleted or has none."),
  problem: z.string().nullable().describe("For `no-state` and `unchecked`: why."),
  target: z.string().describe("The state that the consumer's configuration names."),
  outputs: z.array(z.string()).describe("The outputs that the consumer's state holds."),
  outdated: z.array(z.string()).describe("Those that the producer has since changed or removed."),
});

export type OutputLink = z.infer<typeof outputLinkSchema>;

function describeTarget({ backend, bucket, key, host }: Target): string {
  if (key === undefined) return `a state in the ${backend} backend`;
  if (host) return `${key} at ${host}`;
  return bucket ? `${bucketAddress(backend, bucket)}/${key}` : key;
}

/** "Up to date" is a claim, and needs both heads and every value. */
function judge(
  { hasher }: Runtime,
  { attributes, fromHead }: { attributes: Value; fromHead: boolean },
  producer: Producer | undefined,
  published: Output[] | undefined,
): Pick<OutputLink, "status" | "problem" | "outdated"> {
  const unchecked = (problem: string): ReturnType<typeof judge> => ({ status: "unchecked", problem, outdated: [] });
  if (!producer) return unchecked("The state that it reads is not among the apps that you can see.");
  if (!hasState(producer)) {
    const problem = "There is no state where it reads. Its next plan fails, or gets none of these outputs.";
    return { status: "no-state", problem, outdated: [] };
  }
  if (!published)
    return unchecked("The newest version of the state that it reads is unreadable, or has not been read yet.");
  if (!fromHead) return unchecked("Its own newest version is unreadable, or has not been read yet.");
  if (!heldOutputs(attributes)) return unchecked("Its state does not list the outputs that it holds.");
  const outdated = outdatedOutputs(attributes, published, hasher);
  return { status: outdated.length > 0 ? "outdated" : "current", problem: null, outdated };
}

/** `mentioning` skips the data sources whose settings lack that text. */
export async function listOutputLinks(context: Context, mentioning = ""): Promise<OutputLink[]> {
  await authorizeList(context, "who reads outputs");
  const { runtime, actor } = context;
  await catchUp(runtime);
  const held = estateResources;
  const rows = await runtime.db
    .select({ consumer: appRef, body: instances.body, fromHead: sql<boolean>`${estateApps.stateId} = ${apps.headId}` })
    .from(held)
    .innerJoin(apps, eq(apps.id, held.appId))
    .leftJoin(estateApps, eq(estateApps.appId, apps.id))
    .innerJoin(instances, and(eq(instances.appId, held.appId), eq(instances.id, held.id)))
    .where(
      and(
        sql`${held.type} = 'terraform_remote_state'`,
        visibleApps(context),
        sql`strpos(${held.text}, ${foldCase(mentioning)}) > 0`,
      ),
    )
    .orderBy(held.appKey, held.appId, held.address);
  const reads = rows.map(({ body, ...row }) => {
    const { address, attributes } = parseInstance(body);
    return { ...row, address, attributes, target: targetOf(attributes), digests: remoteDigests(attributes) };
  });
  const producers = (await producersOf(runtime, reads)).map((producer) =>
    producer && can(actor, "view", producer.app) ? producer : undefined,
  );
  const contents = await loadContents(runtime.db, [
    ...new Set(producers.flatMap((producer) => producer?.app.headId ?? [])),
  ]);
  return reads.map(({ consumer, address, attributes, target, fromHead }, index) => {
    const producer = producers[index];
    const published = producer?.status === "ok" ? contents.get(producer.app.headId ?? "")?.outputs : undefined;
    return {
      consumer,
      address,
      producer: producer ? appRefSchema.parse(producer.app) : null,
      assumed: producer?.assumed ?? false,
      target: describeTarget(target),
      outputs: [...(heldOutputs(attributes)?.keys() ?? [])],
      ...judge(runtime, { attributes, fromHead }, producer, published),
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
