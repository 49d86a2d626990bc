import type { Instance } from "@/lib/core/terraform/model";
import { type Page, type PageQuery, slicePage } from "@/lib/platform/http/paging";
import type { Context } from "@/lib/platform/runtime/context";
import { contentsOf, loadInstances, openVersion } from "./resources";

/** As they are stored, keyed hashes included. */
export async function listResources(
  context: Context,
  appId: string,
  versionId: string,
  query: PageQuery,
): Promise<Page<Instance>> {
  const { app, version } = await openVersion(context, appId, versionId);
  const { db } = context.runtime;
  const { items, next } = slicePage((await contentsOf(db, version)).ids, query);
  return { items: await loadInstances(db, app.id, items), next };
}
