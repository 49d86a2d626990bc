/** One installation with four kinds of bucket, for the integration tests of rollback. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { and, eq, like } from "drizzle-orm";
import { afterAll, beforeAll } from "vitest";
import { auditEntries } from "@/lib/access/audit/tables";
import type { Context } from "@/lib/platform/runtime/context";
import { newLock } from "@/lib/platform/storage/port/lock-info";
import type { Source } from "@/lib/platform/storage/port/source";
import { locksOf, tableOf } from "@/lib/platform/storage/s3/testing";
import { listVersions } from "@/lib/state/browse/versions";
import { refreshApp } from "@/lib/state/sync/refresh";
import { previewJson } from "@/lib/writes/rollback/json";
import { previewRollback } from "@/lib/writes/rollback/preview";
import { type RollbackRequest, rollBack } from "@/lib/writes/rollback/service";
import { intercepted, stateText } from "@/lib/writes/rollback/testing";
import { type Dynamo, startDynamo } from "./dynamo";
import { type Bucket, createBucket, createUser, READ_ONLY, sharedMinio } from "./minio";
import { startRuntime, type TestRuntime } from "./runtime";
import { tempDir, uniqueName } from "./tools";

export const PASSPHRASE = "a passphrase for tests only";
export const [first, second] = [stateText(1, { a: "id-a" }), stateText(2, { a: "id-a", b: "id-b" })];
export const restored = stateText(3, { a: "id-a" });

export let house: TestRuntime;
export let dynamo: Dynamo | undefined;
export let bucket: Bucket;
let readOnlyBucket: Bucket;
export let operator: Context;
export let sources: Record<"main" | "plain" | "unversioned" | "readOnly", Source>;

async function start(withTable: boolean): Promise<void> {
  const minio = sharedMinio();
  [dynamo, bucket, readOnlyBucket] = await Promise.all([
    withTable ? startDynamo() : undefined,
    createBucket(),
    createBucket(),
  ]);
  const { name: lockTable, endpoint: lockTableEndpoint } = dynamo?.lockTable ?? {};
  const entries = [
    { url: bucket.settings.id, lockTable, lockTableEndpoint, passphrase: PASSPHRASE },
    { url: (await createBucket()).settings.id },
    { url: (await createBucket(minio, { versioning: false })).settings.id },
    { url: readOnlyBucket.settings.id, ...(await createUser(minio, READ_ONLY)) },
  ];
  const config = join(tempDir(), "config.yaml");
  writeFileSync(config, JSON.stringify({ sources: entries }));
  const { STATEHOUSE_SOURCES: _, ...aws } = bucket.env;
  house = await startRuntime({ ...aws, STATEHOUSE_CONFIG: config });
  const [main, plain, unversioned, readOnly] = entries.map(({ url }) =>
    house.runtime.sources.find(({ id }) => id === url),
  );
  sources = { main: main!, plain: plain!, unversioned: unversioned!, readOnly: readOnly! };
  operator = await house.person("operator");
  await house.sync();
}

/** `main` has a lock table only with `lockTable`, since that takes seconds to start. */
export function useInstallation({ lockTable = false } = {}): void {
  beforeAll(() => start(lockTable));
  afterAll(() => Promise.all([house?.close(), dynamo?.stop()]));
}

/** The app at a key, with a request to go back to its oldest version. */
export async function open(key: string, source = sources.main) {
  const { app } = await refreshApp(house.runtime, source, key);
  const history = async () => (await listVersions(operator, app.id, { limit: 100, deletions: true })).items;
  const ids = (await history()).map(({ version }) => version.id).reverse();
  const request = { to: ids[0]!, expectedHead: app.headId, reason: "a bad apply" };
  const audit = async () => {
    const ours = and(eq(auditEntries.appId, app.id), like(auditEntries.action, "rollback.%"));
    const rows = await house.runtime.db.select().from(auditEntries).where(ours).orderBy(auditEntries.seq);
    return rows.map(({ action, outcome }) => `${action} ${outcome}`);
  };
  return {
    ...{ key, id: app.id, ids, history, audit },
    text: async () => Buffer.from((await source.storage.get(key))?.bytes ?? []).toString(),
    locks: async () => (await Promise.all(locksOf(source).map((lock) => lock.read(key)))).filter(Boolean),
    preview: async (to = request.to) => previewJson(await previewRollback(operator, app.id, to)),
    rollBack: (changes: Partial<RollbackRequest> = {}, context = operator, idempotencyKey?: string) =>
      rollBack(context, app.id, { ...request, ...changes }, idempotencyKey),
  };
}

/** Null is a deletion. */
export async function store(texts: (string | null)[], source = sources.main, name = "app") {
  const key = `${uniqueName(name)}.tfstate`;
  const { storage } = source === sources.readOnly ? readOnlyBucket : source;
  for (const text of texts) await (text === null ? storage.delete(key) : storage.put(key, Buffer.from(text)));
  await tableOf(source)?.writeDigest(key, Buffer.from(texts.at(-1) ?? ""));
  return open(key, source);
}

/** Runs `meanwhile` just before the state is put. */
export function beforePut(key: string, meanwhile: () => Promise<unknown>): Context {
  return intercepted(operator, async (step, call) => {
    if (step === `put ${key}`) await meanwhile();
    return call();
  });
}

export const refused = (code: string, status = 409) => ({ code, status });
export const lockBy = (who: string) => newLock({ operation: "OperationTypeApply", info: "", who });
