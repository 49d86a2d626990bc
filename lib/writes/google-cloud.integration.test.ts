import { gzipSync } from "node:zlib";
import { afterAll, describe, expect, test } from "vitest";
import { backendStories } from "@/e2e/harness/backend-stories";
import { startGcs } from "@/e2e/harness/gcs";
import { startRuntime } from "@/e2e/harness/runtime";
import { bucketPlaces } from "@/lib/access/audit/places";
import { checkSource } from "@/lib/admin/doctor/check-source";
import { appAt } from "@/lib/state/apps/naming";
import { listVersions } from "@/lib/state/browse/versions";
import { listLocks, releaseLock } from "@/lib/state/locks/service";
import { findByName } from "@/lib/state/sync/find-by-name";
import { refreshApp } from "@/lib/state/sync/refresh";
import { lockState, unlockState } from "./backend/locking";
import { deleteState, fetchState, writeState } from "./backend/state";
import { lockOf, stateOf, storedTexts } from "./backend/testing";
import { importApp } from "./import/service";
import { rollBack } from "./rollback/service";
import { stateText } from "./rollback/testing";

const gcs = await startGcs();
afterAll(() => gcs.stop());

backendStories({
  name: "the gcs backend",
  async start() {
    const { name, env, cliEnv } = gcs.createBucket();
    const settings = (app) => `bucket = "${name}"\nprefix = "/states/${app}"`;
    return {
      serverEnv: { ...env, STATEHOUSE_SOURCES: `gs://${name}/states` },
      cliEnv,
      block: (app) => `terraform {\nbackend "gcs" {\n${settings(app)}\n}\n}`,
      keyOf: (app, workspace) => `states/${app}/${workspace}.tfstate`,
      remoteState: (app) => `backend = "gcs"\nconfig = {\n${settings(app)}\n}`,
    };
  },
});

describe("a Cloud Storage source", async () => {
  // A second passes with each write.
  let time = Date.now() - 600_000;
  const now = () => (time += 1000);
  const [bucket, unversioned] = [gcs.createBucket({ now }), gcs.createBucket({ now, versioning: false })];
  const addresses = `gs://${bucket.name},gs://${unversioned.name}`;
  const env = { ...bucket.env, STATEHOUSE_SOURCES: addresses, STATEHOUSE_WRITABLE: addresses };
  const house = await startRuntime(env, { jobs: false });
  const { admin, runtime } = house;
  const [source, plain] = runtime.sources;
  afterAll(() => house.close());

  async function open(key, from = source) {
    const { app } = await refreshApp(runtime, from, key, "history");
    const versions = (await listVersions(admin, app.id, { limit: 100, deletions: true })).items.map(
      (item) => item.version,
    );
    const request = { to: versions.at(-1).id, expectedHead: app.headId, reason: "a bad apply" };
    return { app, versions, rollBack: (more = {}) => rollBack(admin, app.id, { ...request, ...more }) };
  }
  const write = (app, serial, lockId) =>
    writeState(admin, app, lockId, async () => ({ bytes: Buffer.from(stateOf(serial)), intact: true }));

  test("brings back a deleted, gzipped state with its key and metadata, and destroys no generation", async () => {
    const key = "deleted/default.tfstate";
    const kmsKey = "projects/p/locations/l/keyRings/r/cryptoKeys/k";
    const fields = { contentEncoding: "gzip", metadata: { team: "shop" } };
    for (const serial of [1, 2]) bucket.write(key, gzipSync(stateOf(serial)), { kmsKey, fields });
    bucket.remove(key);
    const app = await open(key);
    expect(app.versions.map(({ status, serial }) => serial ?? status)).toEqual(["deleted", 2, 1]);
    expect(await app.rollBack()).toMatchObject({ status: "done", serial: 3 });
    expect(bucket.live(key)).toMatchObject({ kmsKey, fields: { metadata: fields.metadata } });
    expect(bucket.live(key).bytes.toString()).toBe(stateOf(3, { input: "value 1" }));
    expect(bucket.objects.get(key)).toHaveLength(3);
    expect(bucket.requests.filter((line) => /^DELETE.*[?&]generation=/.test(line))).toEqual([]);
  });

  test("restores one resource into a gzipped head", async () => {
    const key = "part/default.tfstate";
    for (const text of [stateText(1, { lost: "lost" }), stateText(2, { made: "made" })])
      bucket.write(key, gzipSync(text), { fields: { contentEncoding: "gzip" } });
    await (await open(key)).rollBack({ addresses: ["terraform_data.lost"] });
    expect(bucket.live(key).bytes.toString()).toBe(stateText(3, { lost: "lost", made: "made" }));
  });

  test("takes a generation that was purged from the middle for no deletion", async () => {
    const key = "purged/default.tfstate";
    for (const serial of [1, 2, 3]) bucket.write(key, stateOf(serial));
    await open(key);
    bucket.objects.get(key).splice(1, 1);
    const { versions } = await open(key);
    expect(versions.map(({ serial, gone }) => `${serial} ${gone}`)).toEqual(["3 false", "2 true", "1 false"]);
  });

  test("without versioning, which its role cannot ask about, refuses a rollback and copies what a write replaces", async () => {
    const key = "plain/default.tfstate";
    unversioned.rules.versioning = true;
    for (const serial of [1, 2]) unversioned.write(key, stateOf(serial));
    unversioned.rules.versioning = false;
    await expect((await open(key, plain)).rollBack()).rejects.toMatchObject({ code: "not-versioned" });
    expect(await plain.locks.holders(key)).toEqual([]);
    await write(appAt(plain, key), 3);
    const copies = [...unversioned.objects.keys()].filter((name) => name.startsWith(".statehouse/replaced/"));
    expect(copies.map((name) => unversioned.live(name).bytes.toString())).toEqual([stateOf(2)]);
  });

  test("serves the HTTP backend in the gcs backend's layout, under its lock", async () => {
    bucket.write("web/terraform/default.tfstate", stateOf(9));
    const [app] = await findByName(runtime, [source], "env:/staging/web");
    expect([app.key, (await findByName(runtime, [source], "web"))[0].key]).toEqual([
      "web/staging.tfstate",
      "web/default.tfstate",
    ]);
    const lock = Buffer.from(lockOf("one"));
    expect(await lockState(admin, app, lock)).toBeUndefined();
    expect(JSON.parse(bucket.live("web/staging.tflock").bytes)).toMatchObject({ ID: "one" });
    for (const serial of [1, 2]) await write(app, serial, "one");
    expect(Buffer.from(await fetchState(admin, app)).toString()).toBe(stateOf(2));
    await deleteState(admin, app, "one");
    expect(await unlockState(admin, app, lock)).toBeUndefined();
    expect(await storedTexts(source.storage, app.key)).toEqual([stateOf(1), stateOf(2), null]);
    expect(await source.locks.holders(app.key)).toEqual([]);
  });

  test("lists a stuck lock by its generation, and releases it by that", async () => {
    bucket.write("stuck/default.tfstate", stateOf(1));
    const { generation } = bucket.write("stuck/default.tflock", lockOf("the client's own"));
    const { app } = await open("stuck/default.tfstate");
    expect(await listLocks(admin)).toMatchObject([{ id: generation, who: "ci@runner", app: { id: app.id } }]);
    await releaseLock(admin, { app: app.id, id: generation, reason: "the runner died" });
    expect([bucket.live("stuck/default.tflock"), await listLocks(admin)]).toEqual([undefined, []]);
  });

  test("takes an import with its backups", async () => {
    const file = (serial) => ({ path: `${serial}.tfstate`, time: serial, bytes: Buffer.from(stateOf(serial)) });
    const options = { name: "moved", workspace: "dev", dryRun: false, source: source.id };
    const result = await importApp(admin, options, async () => ({ current: file(2), backups: [file(1)] }), "local");
    expect(result).toMatchObject({ status: "imported", key: "moved/dev.tfstate" });
    expect(await storedTexts(source.storage, result.key)).toEqual([stateOf(1), stateOf(2)]);
  });

  test("keeps audit checkpoints", async () => {
    const [place] = bucketPlaces(runtime);
    for (const text of ["first", "second"]) await place.write("log", text);
    expect([await place.logs(), await place.read("log")]).toEqual([["log"], "second"]);
  });

  test("tells doctor of versioning only what it has seen", async () => {
    for (const serial of [1, 2]) bucket.write("checked/default.tfstate", stateOf(serial));
    expect((await checkSource(source)).map(({ level }) => level)).toEqual(["ok", "ok", "ok", "ok"]);
    unversioned.objects.clear();
    unversioned.write("checked/default.tfstate", stateOf(1));
    expect((await checkSource(plain)).at(-1).message).toContain("cannot tell whether versioning is on");
    unversioned.rules.role = "admin";
    expect((await checkSource(plain)).at(-1).message).toMatch(/Versioning is off.*gcloud storage buckets update/);
  });
});
