import { and, eq } from "drizzle-orm";
import { objectKey } from "@/lib/core/diff/model";
import { inBatches } from "@/lib/core/lists/in-batches";
import type { OutputJson, ResourceJson } from "@/lib/core/report/schemas";
import type { Instance } from "@/lib/core/terraform/model";
import { among } from "@/lib/platform/db/columns";
import type { Queryable } from "@/lib/platform/db/database";
import { encodedAnswer } from "@/lib/platform/http/encoded";
import { type Page, type PageQuery, slicePage } from "@/lib/platform/http/paging";
import { ServiceError } from "@/lib/platform/process/errors";
import { cached } from "@/lib/platform/runtime/cache";
import type { Context } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { type InstanceRow, parseInstance } from "@/lib/state/apps/instance-rows";
import { type AppContext, getApp } from "@/lib/state/apps/service";
import type { App } from "@/lib/state/apps/tables";
import { instances, type Version } from "@/lib/state/apps/tables";
import { type Contents, loadBodies, loadContents, NO_CONTENTS, pick } from "@/lib/state/apps/version-store";
import { REMOTE_STATE, withHarmlessOutputs } from "@/lib/state/masking/remote-outputs";
import { browseTasks, runBySize } from "./tasks";
import { requireReadable, versionOf } from "./versions";

export type InstanceLabel = Pick<InstanceRow, "id" | "address" | "deposed" | "module" | "mode" | "type" | "tainted">;

/** Fills in the remote outputs that their producers show to be harmless. */
export async function readyToShow(db: Queryable, body: string): Promise<Instance> {
  const instance = parseInstance(body);
  return instance.type === REMOTE_STATE
    ? { ...instance, attributes: await withHarmlessOutputs(db, instance.attributes) }
    : instance;
}

/** The same as JSON. Only a remote state is parsed for it. */
export async function bodyToShow(db: Queryable, body: string): Promise<string> {
  return body.includes(`"${REMOTE_STATE}"`) ? JSON.stringify(await readyToShow(db, body)) : body;
}

export async function bodiesToShow(db: Queryable, appId: string, ids: readonly string[]): Promise<string[]> {
  return Promise.all(pick(await loadBodies(db, appId, ids), ids).map((body) => bodyToShow(db, body)));
}

export async function loadInstances(db: Queryable, appId: string, ids: readonly string[]): Promise<Instance[]> {
  return Promise.all(pick(await loadBodies(db, appId, ids), ids).map((body) => readyToShow(db, body)));
}

export async function contentsOf(db: Queryable, version: Version): Promise<Contents> {
  if (requireReadable(version).status !== "indexed") return NO_CONTENTS;
  return pick(await loadContents(db, [version.id]), [version.id])[0] ?? NO_CONTENTS;
}

export async function loadLabels(db: Queryable, appId: string, ids: readonly string[]): Promise<InstanceLabel[]> {
  const { id, address, deposed, module, mode, type, tainted } = instances;
  const found = new Map<string, InstanceLabel>();
  for (const batch of inBatches(ids, 2500)) {
    const rows = await db
      .select({ id, address, deposed, module, mode, type, tainted })
      .from(instances)
      .where(and(eq(instances.appId, appId), among(id, batch)));
    for (const row of rows) found.set(row.id, row);
  }
  return pick(found, ids);
}

/** Every instance of a version, in address order, without attributes. */
export function labelsOf(runtime: Runtime, app: App, version: Version): Promise<InstanceLabel[]> {
  return cached(runtime, `labels ${version.id} ${app.scrubsDone}`, async () => {
    const { ids } = await contentsOf(runtime.db, version);
    return { value: await loadLabels(runtime.db, app.id, ids), size: ids.length * 200 };
  });
}

export async function openVersion(
  context: AppContext,
  appId: string,
  versionId: string,
): Promise<{ app: App; version: Version }> {
  const app = await getApp(context, appId);
  const id = versionId === "head" ? app.headId : versionId;
  const known = context.known?.versions.find(
    (one) => one?.appId === appId && one.id === id && one.status === "indexed",
  );
  return { app, version: known ?? (await versionOf(context.runtime, app, versionId)) };
}

/** A route's answer: a page of a version, as `statehouse show` gives each resource. */
export async function resourcesAnswer(
  context: Context,
  appId: string,
  versionId: string,
  query: PageQuery,
): Promise<Page<ResourceJson>> {
  const { runtime } = context;
  const { app, version } = await openVersion(context, appId, versionId);
  const { items, next } = slicePage((await contentsOf(runtime.db, version)).ids, query);
  const bodies = await bodiesToShow(runtime.db, app.id, items);
  const size = bodies.reduce((sum, { length }) => sum + length, 0);
  return encodedAnswer(await runBySize(runtime, browseTasks.writeResourcesJson, { bodies, next }, size));
}

/** A route's answer. */
export async function outputsAnswer(
  context: Context,
  appId: string,
  versionId: string,
  query: PageQuery,
): Promise<Page<OutputJson>> {
  const { runtime } = context;
  const { version } = await openVersion(context, appId, versionId);
  const { outputsJson: json } = await contentsOf(runtime.db, version);
  return encodedAnswer(await runBySize(runtime, browseTasks.writeOutputsJson, { json, query }, json.length));
}

/** `key` is the `objectKey`: the address, with the deposed key if there is one. */
export async function getResource(context: Context, appId: string, versionId: string, key: string): Promise<Instance> {
  const { app, version } = await openVersion(context, appId, versionId);
  const label = (await labelsOf(context.runtime, app, version)).find((candidate) => objectKey(candidate) === key);
  const [instance] = label ? await loadInstances(context.runtime.db, app.id, [label.id]) : [];
  if (!instance) throw new ServiceError("not-found", "This version has no resource at that address.");
  return instance;
}

export async function getOutputs(
  context: Context,
  appId: string,
  versionId: string,
): Promise<Pick<Contents, "outputs" | "checks">> {
  const { version } = await openVersion(context, appId, versionId);
  const { outputs, checks } = await contentsOf(context.runtime.db, version);
  return { outputs, checks };
}
