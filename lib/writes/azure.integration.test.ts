import { randomUUID } from "node:crypto";
import { inspect } from "node:util";
import { ContainerSASPermissions } from "@azure/storage-blob";
import { sql } from "drizzle-orm";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { ACCOUNT_KEY, type Azurite, startAzurite } from "@/e2e/harness/azure/azurite";
import { refusal } from "@/e2e/harness/azure/versions";
import { backendStories } from "@/e2e/harness/backend-stories";
import { startRuntime } from "@/e2e/harness/runtime";
import { hasTools } from "@/e2e/harness/tools";
import { bucketPlaces } from "@/lib/access/audit/places";
import { checkSource } from "@/lib/admin/doctor/check-source";
import { proxyAgents } from "@/lib/platform/http/proxy";
import { openAzureSource } from "@/lib/platform/storage/azure/source";
import { readTarget } from "@/lib/platform/storage/backends";
import { newLock } from "@/lib/platform/storage/port/lock-info";
import { readSources } from "@/lib/platform/storage/settings";
import { producersOf } from "@/lib/review/dependencies/producers";
import { targetOf } from "@/lib/review/dependencies/target";
import { otherDestination } from "@/lib/review/gate/locate";
import { appAt } from "@/lib/state/apps/naming";
import { listVersions } from "@/lib/state/browse/versions";
import { listLocks, releaseLock } from "@/lib/state/locks/service";
import { discover } from "@/lib/state/sync/discover";
import { findByName } from "@/lib/state/sync/find-by-name";
import { refreshApp } from "@/lib/state/sync/refresh";
import { lockState, unlockState } from "./backend/locking";
import { deleteState, fetchState, writeState } from "./backend/state";
import { lockOf, stateOf, storedTexts } from "./backend/testing";
import { importApp } from "./import/service";
import { rollBack } from "./rollback/service";
import { stateText } from "./rollback/testing";

const SIGNATURE = "sig=TheSignatureOfAToken";
const bytes = (text) => Buffer.from(text);

function sasFor({ client }, permissions, expiresOn = new Date(Date.now() + 3_600_000)) {
  return client
    .generateSasUrl({ permissions: ContainerSASPermissions.parse(permissions), expiresOn })
    .then((url) => new URL(url).search.slice(1));
}

/** Makes the backend's requests: a plan without `text`, and otherwise an apply. */
async function run(container, key, text, { who = "ci@runner", meanwhile, snapshot, ...encryption } = {}) {
  const blob = container.client.getBlockBlobClient(key);
  const kept = container.blobs.get(key)?.current;
  if (!kept) await blob.upload("", 0, encryption);
  const [ID, Operation] = [randomUUID(), text ? "OperationTypeApply" : "OperationTypePlan"];
  const lock = JSON.stringify({ ID, Operation, Who: who, Path: `${blob.url}?${SIGNATURE}` });
  const metadata = { ...kept?.metadata, terraformlockid: btoa(lock) };
  const options = { ...encryption, conditions: { leaseId: ID } };
  await blob.getBlobLeaseClient(ID).acquireLease(-1);
  await blob.setMetadata(metadata, options);
  if (meanwhile) return meanwhile(ID);
  if (snapshot) await blob.createSnapshot(options);
  if (text) await blob.upload(text, text.length, { ...options, metadata });
  await blob.setMetadata(kept?.metadata, options);
  await blob.getBlobLeaseClient(ID).releaseLease();
}

describe.skipIf(!hasTools("azurite", "openssl"))("Azure Blob", () => {
  let azurite: Azurite;
  beforeAll(async () => {
    azurite = await startAzurite();
  });
  afterAll(() => azurite?.stop());

  backendStories({
    name: "the azurerm backend",
    async start() {
      const container = await azurite.createContainer();
      const { account, name, url, env } = container;
      const settings = (app) =>
        `storage_account_name = "${account}"\ncontainer_name = "${name}"\nkey = "states/${app}.tfstate"`;
      return {
        serverEnv: { ...env, STATEHOUSE_SOURCES: `${url}/states` },
        cliEnv: { ...azurite.proxyEnv, ARM_SAS_TOKEN: await sasFor(container, "rwdl") },
        block: (app) => `terraform {\nbackend "azurerm" {\n${settings(app)}\n}\n}`,
        keyOf: (app, workspace) => `states/${app}.tfstate${workspace === "default" ? "" : `env:${workspace}`}`,
        remoteState: (app) => `backend = "azurerm"\nconfig = {\n${settings(app)}\n}`,
      };
    },
  });

  describe("two accounts with a container of one name, the second without versioning", () => {
    let [main, plain, house, admin, runtime, source, unversioned] = [];
    beforeAll(async () => {
      main = await azurite.createContainer({ pageSize: 7 });
      plain = await azurite.createContainer({ account: "second", name: main.name, versioning: false });
      const both = (name) => `${main.env[name]},${plain.env[name]}`;
      const [STATEHOUSE_SOURCES, STATEHOUSE_AZURE_ENDPOINT] = ["STATEHOUSE_SOURCES", "STATEHOUSE_AZURE_ENDPOINT"].map(
        both,
      );
      const env = {
        ...main.env,
        STATEHOUSE_SOURCES,
        STATEHOUSE_AZURE_ENDPOINT,
        STATEHOUSE_WRITABLE: STATEHOUSE_SOURCES,
      };
      house = await startRuntime(env, { jobs: false });
      ({ admin, runtime } = house);
      [source, unversioned] = runtime.sources;
    });
    afterEach(() => {
      main.intercept = plain.intercept = undefined;
    });
    afterAll(() => house?.close());

    async function open(key, from = source) {
      const { app } = await refreshApp(runtime, from, key, "history");
      const { items } = await listVersions(admin, app.id, { limit: 100, deletions: true });
      const versions = items.map(({ version }) => version);
      const request = { to: versions.at(-1)?.id, expectedHead: app.headId, reason: "a bad apply" };
      return {
        app,
        versions,
        told: versions.map(({ serial, status, gone, writer }) =>
          [serial ?? status, writer?.who, gone && "gone"].filter(Boolean).join(" "),
        ),
        rollBack: (more = {}) => rollBack(admin, app.id, { ...request, ...more }),
      };
    }
    const write = (app, serial, lockId) =>
      writeState(admin, app, lockId, async () => ({ bytes: bytes(stateOf(serial)), intact: true }));
    const sourceWith = (env, agents) => openAzureSource(readSources({ ...main.env, ...env }, [], "")[0], agents);

    test("a plan makes no version, and neither does the expiry of the head's first copy", async () => {
      const key = "quiet.tfstate";
      for (const serial of [1, 2]) await run(main, key, stateOf(serial), { who: `writer${serial}` });
      const before = await open(key);
      expect(before.told).toEqual(["2 writer2", "1 writer1"]);
      await run(main, key);
      main.blobs.get(key).past = [];
      const after = await open(key);
      expect([after.app.headId, after.told]).toEqual([before.app.headId, ["2 writer2", "1 writer1 gone"]]);
      await run(main, key, stateOf(3), { who: "writer3" });
      const { versions } = await open(key);
      expect((await source.storage.get(key, { versionId: versions[1].storageVersionId })).size).toBe(stateOf(2).length);
    });

    test("without versioning a plan makes none either, and snapshots give history and rollback", async () => {
      const key = "snapshots.tfstate";
      await run(plain, key, stateOf(1));
      const first = await open(key, unversioned);
      expect((await checkSource(unversioned)).at(-1).message).toMatch(/Versioning is off.*refused.*az storage/);
      await run(plain, key);
      await run(plain, key, stateOf(2), { snapshot: true, who: "writer2" });
      const second = await open(key, unversioned);
      expect([second.versions[1].id, second.told]).toEqual([first.app.headId, ["2 writer2", "1"]]);
      expect((await checkSource(unversioned)).at(-1).message).toContain("what snapshots have kept");
      expect(await second.rollBack()).toMatchObject({ status: "done", serial: 3 });
      const restored = stateOf(3, { input: "value 1" });
      expect(await storedTexts(unversioned.storage, key)).toEqual([stateOf(1), stateOf(2), restored]);
      await deleteState(admin, appAt(unversioned, key), undefined);
      expect(await storedTexts(unversioned.storage, key)).toEqual([stateOf(1), stateOf(2), restored, null]);
    });

    test("a state that was uploaded in blocks, with no MD5, is still one version", async () => {
      const key = "copied.tfstate";
      await main.client.getBlockBlobClient(key).upload(stateOf(1), stateOf(1).length);
      main.blobs.get(key).current.md5 = undefined;
      await run(main, key);
      expect((await open(key)).told).toEqual(["1"]);
    });

    test("a rollback keeps metadata and the encryption scope, and is written once though its answer is lost", async () => {
      const [key, scope] = ["kept.tfstate", { encryptionScope: "payments" }];
      await main.client.getBlockBlobClient(key).upload("", 0, { ...scope, metadata: { team: "shop" } });
      for (const serial of [1, 2]) await run(main, key, stateOf(serial), scope);
      const app = await open(key);
      main.intercept = ({ body }) => (body.length > 0 ? "lose-answer" : undefined);
      expect(await app.rollBack()).toMatchObject({ status: "done", unsettled: false });
      const { current, leased } = main.blobs.get(key);
      expect([current.metadata, current.scope, leased]).toEqual([{ team: "shop" }, "payments", false]);
      expect((await open(key)).told).toEqual(["3 admin-token", "2 ci@runner", "1 ci@runner"]);
    });

    test("one resource is restored into the head", async () => {
      const key = "part.tfstate";
      for (const text of [stateText(1, { lost: "lost" }), stateText(2, { made: "made" })]) await run(main, key, text);
      await (await open(key)).rollBack({ addresses: ["terraform_data.lost"] });
      expect(main.blobs.get(key).current.bytes.toString()).toBe(stateText(3, { lost: "lost", made: "made" }));
    });

    test("a deleted blob is shown as deleted, and can be brought back", async () => {
      const key = "deleted.tfstateenv:dev";
      await run(main, key, stateOf(1));
      await main.client.deleteBlob(key);
      const app = await open(key);
      expect(app.told).toEqual(["deleted", "1 ci@runner"]);
      await (await source.locks.take(key, newLock({ operation: "rollback", info: "", who: "" }))).lock.release();
      expect(main.blobs.get(key).current).toBeUndefined();
      await app.rollBack();
      expect((await open(key)).told).toEqual(["2 admin-token", "deleted", "1 ci@runner"]);
    });

    test("an archived version is shown as such, and a rollback goes round it", async () => {
      const key = "archived.tfstate";
      for (const serial of [1, 2, 3]) await run(main, key, stateOf(serial));
      for (const kept of main.blobs.get(key).past) kept.archived = kept.bytes.toString() === stateOf(2);
      const app = await open(key);
      expect(app.versions[1].problem).toContain("archive tier");
      expect(await app.rollBack()).toMatchObject({ status: "done", serial: 4 });
    });

    test("a stuck lock is listed and released, and its SAS token goes nowhere", async () => {
      const key = "stuck.tfstate";
      for (const serial of [1, 2]) await run(main, key, stateOf(serial));
      const id = await run(main, key, "never", { meanwhile: (ID) => ID });
      const { app, rollBack: attempt } = await open(key);
      const shown = [await listLocks(admin), await lockState(admin, appAt(source, key), bytes(lockOf("other")))];
      expect(shown).toMatchObject([[{ id, who: "ci@runner" }], { id, path: `${main.name}/${key}` }]);
      shown.push(await attempt().catch((error) => error), await source.storage.get(key));
      const dump = sql`select string_agg(query_to_xml(format('table %I', tablename), true, false, '')::text, '')
        from pg_tables where schemaname = current_schema()`;
      const stored = JSON.stringify((await runtime.db.execute(dump)).rows);
      expect(stored).toContain(id);
      const { terraformlockid } = main.blobs.get(key).current.metadata;
      for (const secret of [SIGNATURE, terraformlockid])
        expect(stored + inspect(shown, { depth: 9 })).not.toContain(secret);
      await releaseLock(admin, { app: app.id, id, reason: "the runner died" });
      expect(main.blobs.get(key)).toMatchObject({ leased: false, current: { metadata: {} } });
    });

    test("metadata without its lease is no lock, and a lease without its metadata is nobody's", async () => {
      const key = "broken.tfstate";
      await run(main, key, stateOf(1));
      const id = await run(main, key, "never", { meanwhile: (ID) => ID });
      const lease = main.client.getBlobClient(key).getBlobLeaseClient();
      await lease.breakLease(0);
      expect(await source.locks.holders(key)).toEqual([]);
      await lease.acquireLease(-1);
      expect(await source.locks.resume(key, id).release()).toEqual([]);
      expect(await source.locks.holders(key)).toMatchObject([{ id: "", who: "" }]);
      await releaseLock(admin, { app: (await open(key)).app.id, id: "", reason: "nobody knows it" });
      await write(appAt(source, key), 2);
      expect((await open(key)).told).toEqual(["2", "1 ci@runner"]);
    });

    test("the HTTP backend writes in the azurerm backend's layout, under its lock", async () => {
      const [app] = await findByName(runtime, [source], "env:/staging/web");
      expect(app.key).toBe("web.tfstateenv:staging");
      const lock = bytes(lockOf("not a GUID"));
      expect(await lockState(admin, app, lock)).toBeUndefined();
      expect(await fetchState(admin, app)).toBeNull();
      const { ID } = JSON.parse(atob(main.blobs.get(app.key).current.metadata.terraformlockid));
      expect(ID).toMatch(/^[\da-f-]{36}$/);
      await main.client.getBlobClient(app.key).getProperties({ conditions: { leaseId: ID } });
      for (const serial of [1, 2]) await write(app, serial, "not a GUID");
      await deleteState(admin, app, "not a GUID");
      expect(await unlockState(admin, app, lock)).toBeUndefined();
      expect(await storedTexts(source.storage, app.key)).toEqual([stateOf(1), stateOf(2), null]);
      expect(main.blobs.get(app.key).current).toBeUndefined();
    });

    test("an import keeps its backups, and audit checkpoints are kept", async () => {
      const file = (serial) => ({ path: `${serial}.tfstate`, time: serial, bytes: bytes(stateOf(serial)) });
      for (const { id, storage } of [source, unversioned]) {
        const options = { name: "moved", workspace: "dev", dryRun: false, source: id };
        const result = await importApp(admin, options, async () => ({ current: file(2), backups: [file(1)] }), "local");
        expect(result).toMatchObject({ status: "imported", blocks: { azurermWorkspace: "dev" } });
        expect(await storedTexts(storage, "moved.tfstateenv:dev")).toEqual([stateOf(1), stateOf(2)]);
      }
      const [place] = bucketPlaces(runtime);
      for (const text of ["first", "second"]) await place.write("log", text);
      expect([await place.logs(), await place.read("log")]).toEqual([["log"], "second"]);
    });

    test("the gate and the outputs map tell the accounts apart", async () => {
      const key = "twin.tfstate";
      for (const container of [main, plain]) await run(container, key, stateOf(1));
      const apps = [(await open(key)).app, (await open(key, unversioned)).app];
      const config = { storage_account_name: "second", container_name: main.name, key };
      const target = readTarget("azurerm", "default", (name) => config[name]);
      const elsewhere = await Promise.all(apps.map((app) => otherDestination(runtime, app, target)));
      expect(elsewhere).toEqual([`${plain.url}/${key}`, undefined]);
      const [producer] = await producersOf(runtime, [
        { target: targetOf({ backend: "azurerm", config }), digests: [] },
      ]);
      expect(producer.app.id).toBe(apps[1].id);
    });

    test("a quiet container costs one listing, of its heads once its versions are many", async () => {
      main.pageSize = 5000;
      const { reconciledAt, listedEntries } = await discover(runtime, source, { fullRequested: true });
      for (const entries of [listedEntries, 5000]) {
        main.seen = [];
        await discover(runtime, source, { reconciledAt, listedEntries: entries });
        const asked = main.seen.map(({ query }) => [query.get("comp"), query.has("include")]);
        expect(asked).toEqual([["list", entries < 1000]]);
      }
    });

    test("a customer's key is used for the blobs that have it, here through a proxy", async () => {
      const agents = proxyAgents({ ca: azurite.ca }, azurite.proxyEnv);
      const env = { STATEHOUSE_AZURE_ENDPOINT: "https://first.blob.core.windows.net" };
      const keyed = sourceWith({ ...env, ARM_CUSTOMER_PROVIDED_KEY: btoa("k".repeat(32)) }, agents);
      await run(main, "open.tfstate", stateOf(1));
      for (const [key, serials] of [
        ["keyed.tfstate", [1, 2]],
        ["open.tfstate", [2]],
      ]) {
        const { lock } = await keyed.locks.take(key, newLock({ operation: "import", info: "", who: "" }));
        for (const serial of serials)
          await lock.put(bytes(stateOf(serial)), { replacing: await keyed.storage.get(key) });
        await lock.release();
        expect(await storedTexts(keyed.storage, key)).toEqual([stateOf(1), stateOf(2)]);
      }
      keyed.close();
      expect(await source.storage.get("open.tfstate")).toMatchObject({ atRest: {} });
      await expect(source.storage.get("keyed.tfstate")).rejects.toThrow("ARM_CUSTOMER_PROVIDED_KEY");
    });

    test("doctor names each wrong setting, and no credential", async () => {
      await run(main, "checked.tfstate", stateOf(1));
      const reader = { ARM_ACCESS_KEY: undefined, ARM_SAS_TOKEN: await sasFor(main, "rl") };
      expect((await checkSource(sourceWith(reader))).map(({ level }) => level)).toEqual(["ok", "ok", "ok", "ok"]);
      expect(await sourceWith(reader).locks.whyNotTake("checked.tfstate")).toContain("permissions rwdl");
      expect(await source.locks.whyNotTake("checked.tfstate")).toBeUndefined();
      const expired = await sasFor(main, "rl", new Date(1e12));
      const page = { status: 200, headers: { "content-type": "text/html" }, body: "<html>Welcome</html>" };
      for (const [env, words, answer] of [
        [{ ARM_ACCESS_KEY: btoa("a wrong key") }, "ARM_ACCESS_KEY"],
        [{ ...reader, ARM_SAS_TOKEN: expired }, "expired at 2001"],
        [{ STATEHOUSE_SOURCES: "azurerm://first/missing" }, "no such container"],
        [reader, "does not allow its keys", refusal(403, "KeyBasedAuthenticationNotPermitted")],
        [reader, "STATEHOUSE_AZURE_ENDPOINT", page],
      ]) {
        main.intercept = () => answer;
        const error = await sourceWith(env)
          .storage.listHeads("")
          .next()
          .catch((thrown) => thrown);
        expect(error.message).toContain(words);
        expect(inspect(error)).not.toMatch(new RegExp(`sig=|${ACCOUNT_KEY.slice(0, 20)}`));
      }
    });

    test("an account that cannot list versions is read without them, and no key leaves the container", async () => {
      await run(plain, "flat.tfstate", stateOf(1));
      const unsupported = refusal(400, "FeatureNotSupportedForHierarchicalNamespaceAccounts");
      plain.intercept = ({ query }) => (/versions|snapshots/.test(query.get("include")) ? unsupported : undefined);
      expect(await storedTexts(sourceWith(plain.env).storage, "flat.tfstate")).toEqual([stateOf(1)]);
      expect(await unversioned.storage.get(`../${main.name}/flat.tfstate`)).toBeNull();
      await expect(source.storage.put("a/../flat.tfstate", bytes("x"))).rejects.toThrow("only dots");
    });
  });
});
