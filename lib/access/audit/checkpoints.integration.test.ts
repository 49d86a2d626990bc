import { randomBytes } from "node:crypto";
import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { afterEach, describe, expect, test, vi } from "vitest";
import { installationEnv, projectRoot } from "@/e2e/harness/installation";
import { createBucket, createUser, READ_ONLY, sharedMinio } from "@/e2e/harness/minio";
import { onPostgres } from "@/e2e/harness/on-postgres";
import { startRuntime, type TestRuntime } from "@/e2e/harness/runtime";
import { type Env, waitFor } from "@/e2e/harness/tools";
import { startBackup } from "@/lib/admin/backup/backup";
import { openBackup, restoreBackup } from "@/lib/admin/backup/restore";
import { verifyAudit } from "@/lib/insight/audit/service";
import { readMigrations } from "@/lib/platform/db/migrate";
import { connectDatabase } from "@/lib/platform/db/open";
import { saveKeys } from "@/lib/platform/runtime/keys";
import { readSettings } from "@/lib/platform/settings/settings";
import { listApps } from "@/lib/state/apps/service";
import { hashEntry } from "./chain";
import { ACCEPT, checkpointsInLog } from "./checkpoint";
import { keepInBucket, keepNearby } from "./keep-checkpoints";
import { recordAudit } from "./record";
import { auditEntries } from "./tables";
import { headlineOf } from "./verdict";

const running = new Set<TestRuntime>();

/** Without jobs, a test decides when checkpoints are kept. */
async function start(env: Env = {}, jobs = false) {
  const house = await startRuntime(env, { jobs });
  running.add(house);
  return house;
}

function stop(house: TestRuntime) {
  running.delete(house);
  return house.close();
}

async function restart(house: TestRuntime, env: Env = {}) {
  await stop(house);
  return start({ ...house.env, ...env });
}

afterEach(() => Promise.all([...running].map(stop)));

async function act({ runtime, admin }: TestRuntime, count = 1, action = "test.run") {
  const events = Array.from({ length: count }, () => ({ action, phrase: "ran" }));
  await runtime.db.transaction((tx) => recordAudit(tx, admin, events));
}

async function keep({ runtime }: TestRuntime) {
  await keepNearby(runtime, { last: true });
  await keepInBucket(runtime);
}

/** As the owner of the test's database. */
async function edit({ runtime }: TestRuntime, statement: string) {
  await runtime.pool.query("alter table audit_entries disable trigger audit_append_only");
  await runtime.pool.query("alter table audit_entries drop constraint if exists audit_signed");
  await runtime.pool.query(statement);
}

/** Changes entry 2, and makes every hash fit. */
async function rewrite(house: TestRuntime) {
  await edit(house, "update audit_entries set phrase = phrase || '!' where seq = 2");
  let hash = "";
  for (const entry of await house.runtime.db.select().from(auditEntries).orderBy(auditEntries.seq)) {
    hash = hashEntry(hash, entry);
    await edit(house, `update audit_entries set hash = '${hash}' where seq = ${entry.seq}`);
  }
}

const folderOf = (house: TestRuntime) => join(house.env.STATEHOUSE_DATA_DIR!, "audit");
const verify = (house: TestRuntime) => verifyAudit(house.admin);

describe("signatures", () => {
  test("a rewritten chain shows, and still does without its signatures, after a restart and new entries", async () => {
    let house = await start();
    await act(house, 3);
    await rewrite(house);
    expect((await verify(house)).problem).toMatchObject({ kind: "altered", seq: 2 });
    await edit(house, "update audit_entries set signature = null");
    house = await restart(house);
    await act(house);
    expect((await verify(house)).problem).toMatchObject({ seq: 1, message: expect.stringContaining("is missing") });
  });

  test("entries from before an upgrade verify, are named as unsigned, and are fixed from then on", async () => {
    let house = await start();
    await act(house, 3);
    await edit(house, "update audit_entries set signature = null");
    await saveKeys(house.runtime.db, { hashKey: house.runtime.hashKey }, house.runtime.secret);
    house = await restart(house);
    const verdict = await verify(house);
    expect(verdict).toMatchObject({ ok: true, entries: 3 });
    expect(verdict.limits.join()).toContain("unsigned up to entry 3");
    await edit(house, "update audit_entries set signature = null");
    expect((await verify(house)).problem).toMatchObject({ seq: 4 });
    await edit(house, "delete from audit_entries where seq > 3");
    await rewrite(house);
    expect((await verify(await restart(house))).message).toContain("cut or rewritten since");
  });

  test("they and the checkpoints outlive a change of the secret", async () => {
    let house = await start();
    await act(house, 2);
    await keep(house);
    const STATEHOUSE_SECRET = randomBytes(32).toString("hex");
    house = await restart(house, { STATEHOUSE_SECRET, STATEHOUSE_PREVIOUS_SECRET: house.runtime.secret });
    expect(headlineOf(await verify(house))).toBe("No entry was altered, and none was removed up to entry 2");
  });
});

describe("checkpoints", () => {
  test("a running server keeps them unasked, and the last one as it stops; sync shows no app for them", async () => {
    const bucket = await createBucket();
    let house = await start(bucket.env, true);
    await act(house, 2);
    await waitFor("a checkpoint in the bucket", async () => (await verify(house)).checkpoints.length === 3);
    await house.sync({ full: true });
    expect((await listApps(house.admin, { limit: 10 })).items).toEqual([]);
    await act(house);
    const last = await house.runtime.db.$count(auditEntries);
    house = await restart(house);
    expect((await verify(house)).checkpoints.map(({ place, seq }) => [place, seq])).toEqual([
      ["the data folder", last],
      [`s3://${bucket.name}`, last],
    ]);
  });

  test("a cut shows by the bucket alone, stays on record as the log grows, and ends only by acceptance", async () => {
    let house = await start((await createBucket()).env);
    await act(house, 5);
    await keep(house);
    await edit(house, "delete from audit_entries where seq > 2");
    rmSync(folderOf(house), { recursive: true });
    house = await restart(house);
    expect((await verify(house)).problem).toMatchObject({ kind: "cut", seq: 3 });
    await act(house, 9);
    await keep(house);
    house = await restart(house);
    expect((await verify(house)).message).toContain("had reached entry 5");
    await act(house, 1, ACCEPT);
    const verdict = await verify(house);
    expect([verdict.ok, verdict.limits[0]]).toEqual([true, expect.stringContaining("Entries were lost")]);
    expect(headlineOf(verdict)).not.toContain("intact");
  });

  test("removing the record of a loss is another loss", async () => {
    const house = await start();
    await act(house, 3);
    await keep(house);
    for (let time = 0; time < 2; time++) {
      await edit(house, "delete from audit_entries where seq > 1");
      await keep(house);
    }
    expect((await verify(await restart(house))).problem?.kind).toBe("cut");
  });

  test("with a read-only bucket and no folder, the check says so, and the server's log still shows a cut", async () => {
    const bucket = (await createBucket()).as(await createUser(sharedMinio(), READ_ONLY));
    let house = await start(bucket.env);
    writeFileSync(folderOf(house), "in the way");
    const info = vi.spyOn(house.runtime.log, "info");
    for (let time = 0; time < 2; time++) {
      await act(house, 2);
      await keep(house);
    }
    const lines = info.mock.calls.map(([fields]) => `statehouse-1 | ${JSON.stringify(fields)}`);
    expect(lines.filter((line) => line.includes("No audit checkpoint is kept in s3:"))).toHaveLength(1);
    await edit(house, "delete from audit_entries where seq > 3");
    house = await restart(house);
    const blind = await verify(house);
    expect(headlineOf(blind)).toBe("No altered entry was found");
    expect(blind.limits[0]).toContain("could have been removed unnoticed");
    expect((await verifyAudit(house.admin, undefined, await checkpointsInLog(lines))).problem?.kind).toBe("cut");
  });

  test("one that is damaged, altered or another installation's breaks nothing, and is named", async () => {
    const { env } = await createBucket();
    const [house, other] = [await start(env), await start(env)];
    await act(house);
    await keep(house);
    await act(other, 9);
    await keep(other);
    const [name] = readdirSync(folderOf(house));
    writeFileSync(
      join(folderOf(house), name!),
      JSON.stringify({ ...house.runtime.memory.checkpoints!.newest, seq: 7 }),
    );
    writeFileSync(join(folderOf(house), "torn.json"), "{");
    const { ok, limits } = await verify(house);
    expect(ok).toBe(true);
    for (const words of ["was altered", "is damaged", "belongs to another log"]) expect(limits.join()).toContain(words);
  });

  test("a new database under the same secret fails until that is accepted, and under another secret does not", async () => {
    const env = { ...(await createBucket()).env, STATEHOUSE_SECRET: randomBytes(20).toString("hex") };
    const earlier = await start(env);
    await act(earlier, 5);
    await keep(earlier);
    await stop(earlier);
    const stranger = await start({ ...env, STATEHOUSE_SECRET: randomBytes(20).toString("hex") });
    expect((await verify(stranger)).ok).toBe(true);

    const emptied = await start(env);
    for (let time = 0; time < 2; time++) {
      expect((await verify(emptied)).problem?.message).toMatch(/whole log was replaced.*entry 5/);
      await act(emptied, 9);
      await keep(emptied);
    }
    await act(emptied, 1, ACCEPT);
    expect(await verify(emptied)).toMatchObject({ ok: true, lossAccepted: true });
  });

  onPostgres("replicas share them without seeing a loss", async () => {
    const first = await start((await createBucket()).env);
    const replicas = [first, await start(first.env)];
    await Promise.all(
      replicas.map(async (replica) => {
        for (let time = 0; time < 8; time++) await act(replica).then(() => keep(replica));
      }),
    );
    expect(await verify(first)).toMatchObject({ ok: true, entries: 16 });
  });

  onPostgres("a restored copy verifies, says what it lacks, and runs beside its original", async () => {
    const bucket = await createBucket();
    const original = await start(bucket.env);
    const { runtime, admin } = original;
    const lines = await Readable.from((await startBackup(runtime, admin)).result).toArray();
    await act(original, 3);
    await keep(original);

    const env = { ...(await installationEnv(bucket.env, "postgres")), STATEHOUSE_SECRET: runtime.secret };
    const target = await connectDatabase(readSettings(env), "", () => {});
    const migrations = readMigrations(join(projectRoot, "lib/platform/db"));
    const backup = await openBackup(Readable.from([Buffer.from(lines.join(""))]), migrations, {
      current: runtime.secret,
    });
    await restoreBackup(target.pool, backup, admin).finally(target.close);
    const copy = await start(env);
    await act(copy, 9);
    await keep(copy);
    const verdict = await verify(copy);
    expect([verdict.ok, verdict.limits.join()]).toEqual([true, expect.stringContaining("went on to entry 4")]);
    await act(original);
    await keep(original);
    expect((await verify(original)).ok).toBe(true);
  });
});
