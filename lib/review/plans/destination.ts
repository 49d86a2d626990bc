/** Finds the app that an uploaded plan is for. */
import * as z from "zod";
import type { AuditedApp } from "@/lib/access/audit/record";
import { isExternal } from "@/lib/core/terraform/external-state";
import { appLabel } from "@/lib/core/terraform/workspace";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { type Runtime, sourceOf } from "@/lib/platform/runtime/runtime";
import { bucketAddress } from "@/lib/platform/storage/backends";
import type { Source } from "@/lib/platform/storage/port/source";
import { APP_NAMED, ambiguousApp, appsNamed } from "@/lib/state/apps/named";
import { appAt } from "@/lib/state/apps/naming";
import { listApps } from "@/lib/state/apps/service";
import type { App } from "@/lib/state/apps/tables";
import { type Refreshed, refreshApp } from "@/lib/state/sync/refresh";
import { type ExternalApp, ensureExternalApp, externalAppFor, type Stack, stackSchema } from "./external-apps";
import { inJson, type PlanMeta } from "./meta";

export type Destination = { source: Source; key: string } | { external: ExternalApp };

export function destinationOf({ runtime }: Context, app: App): Destination {
  return isExternal(app) ? { external: app } : { source: sourceOf(runtime, app), key: app.key };
}

/** Makes the app if need be, and reads its head from the bucket. */
export async function openDestination(runtime: Runtime, to: Destination): Promise<Refreshed> {
  return "external" in to
    ? { app: await ensureExternalApp(runtime, to.external), head: undefined }
    : refreshApp(runtime, to.source, to.key);
}

export interface AppHint {
  key?: string;
  /** A source's id, or its bucket. */
  source?: string;
  /** What someone typed: an id, key or shown name. With `key`, both must mean the same app. */
  app?: string;
  /** Without `key`, lets a plan whose backend is no source have an external app. */
  stack?: Stack;
}

/** An `AppHint` as an upload gives it. */
export const appHintFields = {
  key: z.string().max(1024).optional().describe("The state's key. Without it, the app is found by `lineage`."),
  source: z.string().optional().describe("A source's id or bucket, where several could hold the key."),
  app: z.string().max(2048).optional().describe(APP_NAMED),
  stack: inJson(stackSchema).describe(
    "JSON: the plan file's backend. If that is no source, the plan's app is external.",
  ),
};

function sourcesNamed({ runtime }: Context, name: string | undefined, type: string | undefined): Source[] {
  const named = runtime.sources.filter(({ id }) => id === name);
  if (named.length > 0) return named;
  const bucket = name?.replace(/\/$/, "");
  return runtime.sources.filter(
    ({ backend }) =>
      !name ||
      (backend &&
        backend.type === (type ?? backend.type) &&
        (bucket === backend.bucket || bucket === bucketAddress(backend.type, backend.bucket))),
  );
}

function sourceForNewKey(sources: Source[], key: string): Source {
  if (sources.some(({ keys }) => keys.isState(key) === "no") || key.startsWith("/"))
    throw new ServiceError("invalid", "key: this cannot be the key of a state. Give the `key` of the backend.");
  const [source, another] = sources.filter(({ keys }) => keys.includes(key));
  if (!source)
    throw new ServiceError("not-found", "No source holds this key. Check the key, or add its bucket as a source.");
  if (another) throw new ServiceError("invalid", "Several sources could hold this key. Name one with `source`.");
  return source;
}

function notTheNamedApp(named: string): ServiceError {
  return new ServiceError("not-found", `The state at this key is not that of ${named}. Give only one of the two.`);
}

/** An app that a source has listed, or else one that may not exist yet. */
export type Located = { appId: string } | { app: AuditedApp; to: Destination };

/** By key, or else by name, or else by lineage. It makes no app. */
export async function locatePlan(context: Context, hint: AppHint, meta: PlanMeta): Promise<Located> {
  const external = hint.stack && !hint.key && (await externalAppFor(context, hint.stack, hint.app || undefined, meta));
  if (external) return { app: external, to: { external } };
  const key = hint.key || hint.app;
  if (!key && !meta.lineage)
    throw new ServiceError("invalid", "Say which app this plan is for: give its state's key, as with --app KEY.");
  const sources = sourcesNamed(context, hint.source, meta.backend);
  const named = hint.app ? await appsNamed(context, hint.app) : [];
  const listing = { limit: 1000, ...(key ? { key } : { lineage: meta.lineage }) };
  const candidates = hint.app && !hint.key ? named : (await listApps(context, listing)).items.map(({ app }) => app);
  const found = candidates.filter(
    (app) => sources.some(({ id }) => id === app.sourceId) || (isExternal(app) && !hint.source && !hint.stack),
  );
  if (found.length > 1)
    throw ambiguousApp(key ? `Several apps go by ${key}` : "Several apps have this plan's lineage", found, "--app");
  const otherwiseNamed = hint.app && hint.key && hint.app !== hint.key ? hint.app : undefined;
  if (found[0]) {
    if (otherwiseNamed && !named.some(({ id }) => id === found[0]?.id)) throw notTheNamedApp(otherwiseNamed);
    return { appId: found[0].id };
  }
  if (!key) throw new ServiceError("not-found", "No app has this plan's lineage. Name the app with --app KEY.");
  if (hint.stack && !hint.key && meta.lineage) {
    const message = `There is no such app as ${key}, and this plan is for a state in a source, or a copy of one. Leave out --app.`;
    throw new ServiceError("not-found", message);
  }
  const source = sourceForNewKey(sources, key);
  if (otherwiseNamed && otherwiseNamed !== appLabel({ ...appAt(source, key), qualifier: null }))
    throw notTheNamedApp(otherwiseNamed);
  return { app: appAt(source, key), to: { source, key } };
}
