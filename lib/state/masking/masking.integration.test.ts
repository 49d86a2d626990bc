import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { sql } from "drizzle-orm";
import { afterAll, beforeAll, expect, test } from "vitest";
import { fixture, storeEstate, testDatabase } from "@/e2e/harness/installation";
import { startRuntime, type TestRuntime } from "@/e2e/harness/runtime";
import { smallState } from "@/e2e/harness/states";
import { tempDir } from "@/e2e/harness/tools";
import { compareVersions } from "@/lib/state/browse/compare";
import { listResources } from "@/lib/state/browse/testing";
import { listVersions } from "@/lib/state/browse/versions";
import { refreshApp } from "@/lib/state/sync/refresh";
import { scrubApp } from "./scrub-app";
import { spreadNewFacts } from "./spread";
import { everythingStored } from "./testing";

let house: TestRuntime;
beforeAll(async () => {
  house = await startRuntime();
});
afterAll(() => house.close());

async function restart(env: Record<string, string>) {
  await house.close();
  house = await startRuntime({ ...house.env, ...env });
  await house.sync();
}

/** Holds every shard's lease meanwhile. */
function withoutIndexer<T>(work: () => Promise<T>, shard = 0): Promise<T> {
  return shard === 8 ? work() : house.runtime.leases.inTurn(`index ${shard}`, () => withoutIndexer(work, shard + 1));
}

const hex = (text: string) => Buffer.from(text).toString("hex");

const headOf = async (key: string) =>
  JSON.stringify(await listResources(house.admin, (await house.app(key)).id, "head", { limit: 100 }));

test("a value that gains a mark is scrubbed from earlier versions, copies and other apps, and still reads as unchanged", async () => {
  const value = "plum-Orchard-4471";
  const copies = {
    copy: { attributes: { id: "c", note: `dsn=${value};x` } },
    keyed: { key: value, attributes: { id: "k" } },
  };
  await house.store.put("late.tfstate", smallState(1, { a: { attributes: { id: "a", label: value } }, ...copies }));
  await house.store.put(
    "neighbour.tfstate",
    smallState(1, { b: { attributes: { id: "b", tag: value, text: `see ${value}` } } }),
  );
  await house.sync();
  expect(await everythingStored(house.runtime)).toContain(value);

  await house.store.put(
    "late.tfstate",
    smallState(2, { a: { attributes: { id: "a", label: value }, marked: ["label"] }, ...copies }),
  );
  await house.sync();
  expect(await everythingStored(house.runtime)).not.toContain(value);
  const { changes } = await compareVersions(house.admin, (await house.app("late.tfstate")).id, {});
  expect(changes).toMatchObject([{ address: "thing.a", attributes: [], notes: [expect.stringMatching(/sensitive/)] }]);

  await house.store.put("newcomer.tfstate", smallState(1, { c: { attributes: { id: "c", tag: value } } }));
  await house.sync();
  expect(await everythingStored(house.runtime)).not.toContain(value);
});

test("a part of a large file that arrives after a scrub orders another", async () => {
  const { db } = house.runtime;
  const value = "fig-Orchard-9082";
  const things = Array.from({ length: 1600 }, (_, n) => [
    `t${n}`,
    { attributes: { id: `t${n}`, tag: value, password: `pw-${n}-Zq81`, text: "lorem ipsum ".repeat(150) } },
  ]);
  await house.store.put("parts.tfstate", smallState(1, Object.fromEntries(things)));
  await house.store.put(
    "teller.tfstate",
    smallState(1, { a: { attributes: { id: "a", label: value }, marked: ["label"] } }),
  );
  const listed = { ...house.runtime, db: Object.create(db) };
  const source = house.runtime.sources[0];
  let overtaken = false;
  // Once its first part is stored, the other app is read, and this one is scrubbed to the end.
  listed.db.transaction = async (work) => {
    const { rowCount } = await db.execute(sql`select from instances where address = 'thing.t0'`);
    if (rowCount && !overtaken) {
      overtaken = true;
      await refreshApp(house.runtime, source, "teller.tfstate");
      await spreadNewFacts(house.runtime);
      await scrubApp(house.runtime, await house.app("parts.tfstate"));
    }
    return db.transaction(work);
  };
  await withoutIndexer(() => refreshApp(listed, source, "parts.tfstate"));
  expect(overtaken).toBe(true);
  await house.sync();
  const stored = await everythingStored(house.runtime);
  expect([value, "-Zq81"].filter((secret) => stored.includes(secret))).toEqual([]);
  expect((await listVersions(house.admin, (await house.app("parts.tfstate")).id, { limit: 1 })).items).toMatchObject([
    { version: { resources: 1600, summary: { add: 1600 } } },
  ]);
});

test("a mark in an old version masks that attribute in the head, which is read first", async () => {
  await house.store.put(
    "early.tfstate",
    smallState(1, { a: { attributes: { id: "a", label: "first-Value-11" }, marked: ["label"] } }),
  );
  await house.store.put("early.tfstate", smallState(2, { a: { attributes: { id: "a", label: "second-Value-22" } } }));
  await house.sync();
  expect(await everythingStored(house.runtime)).not.toMatch(/first-Value|second-Value/);
});

test("remote outputs stay masked until their producer shows them harmless", async () => {
  const { outputs } = JSON.parse(fixture("estate/network/states/04.tfstate").toString());
  const remoteOutputs = async () => {
    const { items } = await listResources(house.admin, (await house.app("shop-prod.tfstate")).id, "head", {
      limit: 100,
    });
    return JSON.stringify(items.find(({ type }) => type === "terraform_remote_state")?.attributes);
  };
  await storeEstate(house.store, ["shop-prod"]);
  await house.sync();
  expect(await remoteOutputs()).not.toContain(outputs.vpc_id.value);
  await storeEstate(house.store, ["network"]);
  await house.sync();
  expect(await remoteOutputs()).toContain(outputs.vpc_id.value);
  expect(await remoteOutputs()).not.toContain(outputs.vpn_shared_key.value);
});

test("new rules, a passphrase and a rotated secret take effect on restart, and invent no change", async () => {
  const thing = {
    a: { attributes: { id: "a", api_token: "public-Token-9000", owner: "team-Violet-77", password: "kept-Hidden-31" } },
    b: { attributes: { id: "b", text: "use public-Token-9000 here", hex: hex("public-Token-9000") } },
  };
  await house.store.put("rules.tfstate", smallState(1, thing));
  await house.store.put("sealed.tfstate", fixture("states/encrypted-opentofu.tfstate"));
  await house.sync();
  const sealed = async () =>
    (await listVersions(house.admin, (await house.app("sealed.tfstate")).id, { limit: 1 })).items[0]?.version;
  expect(await sealed()).toMatchObject({ status: "encrypted", serial: expect.any(Number), resources: null });
  expect(await headOf("rules.tfstate")).not.toContain("public-Token");

  // Only a version that the bucket then loses shows these to be copies of a secret.
  const lost = "lost-Meadow-5820";
  const copies = {
    a: { attributes: { id: "a", note: `dsn=${lost};x`, hex: hex(lost), api_token: "lifted-Token-17" } },
    map: { attributes: { id: "m", owner: "team-Violet-77", tags: { [`for ${lost}`]: "x" } } },
    keyed: { key: `for ${lost}`, attributes: { id: "k" } },
  };
  const outputs = { dsn: { value: `dsn=${lost};y`, type: "string" } };
  const teacher = { t: { attributes: { id: "t", label: lost }, marked: ["label"] } };
  await house.store.put("expired.tfstate", smallState(1, teacher));
  await house.store.put("expired.tfstate", smallState(2, copies, { outputs }));
  await house.sync();
  await house.runtime.pool.query("update versions set gone = true where serial = 1 and app_id = $1", [
    (await house.app("expired.tfstate")).id,
  ]);

  const STATEHOUSE_CONFIG = join(tempDir(), "config.yaml");
  writeFileSync(
    STATEHOUSE_CONFIG,
    "masking:\n  mask: [{ path: owner }]\n  exempt: [{ resource: thing.a, path: api_token }]\n",
  );
  const previous = house.runtime.secret;
  await restart({
    STATEHOUSE_CONFIG,
    STATEHOUSE_PASSPHRASE: "CANARY-passphrase-1",
    STATEHOUSE_SECRET: "another secret",
    STATEHOUSE_PREVIOUS_SECRET: previous,
  });
  expect(await sealed()).toMatchObject({ status: "indexed", encrypted: true });
  for (const lifted of ['"public-Token-9000"', "use public-Token-9000 here", hex("public-Token-9000")])
    expect(await headOf("rules.tfstate")).toContain(lifted);
  expect(await headOf("expired.tfstate")).toContain("lifted-Token-17");
  expect((await everythingStored(house.runtime)).match(new RegExp(`.{20}(${lost}|${hex(lost)})`, "g"))).toBeNull();
  expect(await everythingStored(house.runtime)).not.toMatch(/team-Violet|kept-Hidden|plum-Orchard|second-Value|CANARY/);

  await house.store.put("rules.tfstate", smallState(2, thing));
  await house.sync();
  expect((await compareVersions(house.admin, (await house.app("rules.tfstate")).id, {})).changes).toEqual([]);
});

test("a second process on one data folder is refused, and so is the wrong secret", async () => {
  const second = startRuntime({ ...house.env, STATEHOUSE_SECRET: "a wrong secret", STATEHOUSE_PREVIOUS_SECRET: "" });
  await expect(second).rejects.toThrow(
    testDatabase === "embedded" ? /Another Statehouse process/ : /STATEHOUSE_SECRET is not the one/,
  );
});
