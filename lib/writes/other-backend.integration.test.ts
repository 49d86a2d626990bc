/** The source interface must leave room for backends whose locks are unlike S3's. This one has each awkward habit. */
import { afterEach, beforeEach, expect, test } from "vitest";
import { startRuntime, type TestRuntime } from "@/e2e/harness/runtime";
import { conditionFailed } from "@/lib/platform/storage/port/condition";
import { type LockInfo, parseLock } from "@/lib/platform/storage/port/lock-info";
import type { Source } from "@/lib/platform/storage/port/source";
import { StorageError } from "@/lib/platform/storage/port/storage";
import { appAt } from "@/lib/state/apps/naming";
import { listVersions } from "@/lib/state/browse/versions";
import { listLocks, releaseLock } from "@/lib/state/locks/service";
import { lockState, unlockState } from "./backend/locking";
import { deleteState, fetchState, writeState } from "./backend/state";
import { lockOf, stateOf, storedTexts } from "./backend/testing";
import { importApp } from "./import/service";
import { rollBack } from "./rollback/service";

/** The store chooses each lock's id, refuses a write that lacks the lock, and changes the head's ETag as it locks. */
function leased(plain: Source): Source {
  const store = plain.storage;
  const leases = new Map<string, LockInfo>();
  let generation = 0;
  const ofContent = (etag: string) => etag.split("@")[0]!;

  const writer = (key: string, id?: string) => {
    const withLease = (write) =>
      leases.get(key)?.id === id ? write() : Promise.reject(new StorageError("forbidden", "The lease is missing."));
    return {
      put: (bytes, { replacing }) =>
        withLease(() =>
          store.put(key, bytes, { condition: replacing ? { etag: ofContent(replacing.etag) } : "absent" }),
        ),
      delete: () => withLease(() => store.delete(key)),
      finish: async () => {},
    };
  };
  const storage = Object.assign(
    Object.fromEntries(
      ["listHeads", "listVersions", "versioning", "close"].map((name) => [name, store[name].bind(store)]),
    ),
    {
      location: store.location,
      async get(key, options) {
        const object = await store.get(key, options);
        return object && !options?.versionId ? { ...object, etag: `${object.etag}@${generation}` } : object;
      },
    },
  );
  const resume = (key: string, id: string) => ({
    ...writer(key, id),
    async confirmHead(expected, firstBytes) {
      const live = await storage.get(key, { firstBytes });
      if (ofContent(live?.etag ?? "") === ofContent(expected?.etag ?? "")) return live;
      throw conditionFailed(key, expected ?? "absent");
    },
    versioning: async () => "enabled",
    isHeld: async () => leases.get(key)?.id === id,
    release: async () => (leases.get(key)?.id === id && leases.delete(key) && ++generation ? ["file"] : []),
  });
  const census = () => [
    {
      kind: "file",
      list: async () =>
        [...leases].map(([key, info]) => ({
          key,
          stamp: info.storeId,
          read: async () => ({ info, since: new Date() }),
        })),
    },
  ];
  const locks = {
    holders: async (key) => (leases.has(key) ? [leases.get(key)] : []),
    async take(key, request) {
      if (!leases.has(key)) leases.set(key, { ...request, path: key, storeId: `generation-${++generation}` });
      const holder = leases.get(key)!;
      return holder.id === request.id ? { lock: resume(key, request.id) } : { holder };
    },
    resume,
    unlocked: writer,
    finishLate: async () => {},
    census,
    censusOf: census,
    heldDuring: () => null,
  };
  const keys = { ...plain.keys, keysFor: (file, workspace) => [workspace ? `${file}env:${workspace}` : file] };
  return { ...plain, storage, keys, locks };
}

const KEY = "shop.tfstate";
let house: TestRuntime;
let source: Source;

beforeEach(async () => {
  house = await startRuntime();
  source = leased(house.runtime.sources[0]!);
  house.runtime.sources[0] = source;
});
afterEach(() => house.close());

async function requestRollback() {
  for (const serial of [1, 2]) await house.store.put(KEY, Buffer.from(stateOf(serial)));
  await house.sync();
  const { id } = await house.app(KEY);
  const [head, first] = (await listVersions(house.admin, id, { limit: 2 })).items.map(({ version }) => version.id);
  return () => rollBack(house.admin, id, { to: first!, expectedHead: head!, reason: "a bad apply" });
}

test("a rollback writes through the lock, though taking it changed the head's ETag", async () => {
  const roll = await requestRollback();
  expect(await roll()).toMatchObject({ status: "done", serial: 3, unsettled: false });
  expect((await storedTexts(house.store, KEY)).at(-1)).toBe(stateOf(3, { input: "value 1" }));
  expect([await source.locks.holders(KEY), await listLocks(house.admin)]).toEqual([[], []]);
});

test("a stuck lock is named and released by the id that the store chose", async () => {
  const roll = await requestRollback();
  await source.locks.take(KEY, parseLock(lockOf("the client's own")));
  await expect(roll()).rejects.toThrow("(lock generation-1)");
  const [listed] = await listLocks(house.admin);
  expect(listed).toMatchObject({ id: "generation-1", who: "ci@runner" });
  await releaseLock(house.admin, { app: listed!.app.id, id: listed!.id, reason: "the runner died" });
  expect(await listLocks(house.admin)).toEqual([]);
  expect(await roll()).toMatchObject({ status: "done" });
});

test("the HTTP backend writes and deletes under its client's lock, and without one", async () => {
  const [app, lock] = [appAt(source, KEY), Buffer.from(lockOf("one"))];
  const write = (serial: number, lockId?: string) =>
    writeState(house.admin, app, lockId, async () => ({ bytes: Buffer.from(stateOf(serial)), intact: true }));
  await write(1);
  expect(await lockState(house.admin, app, lock)).toBeUndefined();
  await write(2, "one");
  expect(Buffer.from((await fetchState(house.admin, app))!).toString()).toBe(stateOf(2));
  await deleteState(house.admin, app, "one");
  expect(await unlockState(house.admin, app, lock)).toBeUndefined();
  expect(await storedTexts(house.store, KEY)).toEqual([stateOf(1), stateOf(2), null]);
  expect(await source.locks.holders(KEY)).toEqual([]);
});

test("an import follows the source's own keys, and adds to a head that it read before locking", async () => {
  const file = (serial: number) => ({ path: `${serial}.tfstate`, time: serial, bytes: Buffer.from(stateOf(serial)) });
  const options = { name: "shop", workspace: "dev", dryRun: false };
  await importApp(house.admin, options, async () => ({ current: file(1), backups: [] }), "local");
  const result = await importApp(house.admin, options, async () => ({ current: file(2), backups: [file(1)] }), "local");
  expect(result).toMatchObject({ status: "imported", key: "shop.tfstateenv:dev" });
  expect(await storedTexts(house.store, result.key)).toEqual([stateOf(1), stateOf(2)]);
});
