import { sql } from "drizzle-orm";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { findAll, seeing, startWithEstate, writeStates } from "@/e2e/harness/estate";
import type { TestRuntime } from "@/e2e/harness/runtime";
import { resource, stateOf } from "@/lib/insight/estate/testing";
import { catchUp, ESTATE_INDEX_TABLES, estateIsCurrent } from "@/lib/insight/estate/upkeep";
import { search } from "./service";

/** Both begin with the sample estate. A test that writes turns to `scratch`, so that `sample` stays as it is. */
let sample: TestRuntime;
let scratch: TestRuntime;
let t: TestRuntime;

beforeAll(async () => {
  sample = await startWithEstate();
  scratch = await startWithEstate();
});

beforeEach(() => {
  t = sample;
});

afterAll(() => Promise.all([sample.close(), scratch.close()]));

test("an id finds its owner first, then what mentions it, with the attribute that matched", async () => {
  const { items } = await search(t.admin, { q: "VPC-ad8f361cbe083547a", limit: 100 });
  expect(items[0]).toMatchObject({ address: "aws_vpc.main", exact: true, app: { key: "network.tfstate" } });
  const mention = items.find(({ app }) => app.name === "shop-dev");
  expect(mention?.matches[0]).toMatchObject({ label: "vpc_id", match: "vpc-ad8f361cbe083547a" });
});

test("addresses, parts of values, filters and attribute tests narrow one another", async () => {
  const web = "module.shop.aws_instance.web";
  expect(await findAll(t, "10.20.10.6")).toEqual([`shop-prod ${web}[0]`]);
  expect(await findAll(t, 'aws_subnet.this["private-c"]')).toEqual(['network aws_subnet.this["private-c"]']);
  expect(await findAll(t, "arn:aws:s3:::larkspur-info type:aws_s3_bucket")).toEqual([
    "info module.strap.aws_s3_bucket.site",
  ]);
  expect(await findAll(t, "type:aws_inst* tags.Environment=dev")).toEqual([`shop-dev ${web}[0]`]);
  expect(await findAll(t, "type:aws_instance tags.Environment= app:shop-dev")).toEqual([`shop-dev ${web}[0]`]);
  expect(await findAll(t, "WORKERS=4 app:shop-dev")).toEqual([`shop-dev ${web}[0]`]);
  expect(await findAll(t, '"apt-get install" instance_type= app:*dev')).toEqual([`shop-dev ${web}[0]`]);
  expect(await findAll(t, "provider:random module:strap")).toEqual(["info module.strap.random_id.suffix"]);
  for (const q of ["module:stra", "tags.Environment=de", "tags.Nobody=", "%%%", "t3_micro", ""])
    expect(await findAll(t, q), q).toEqual([]);
  await expect(findAll(t, "is:purple")).rejects.toThrow("is: takes one of");
});

test("pages hold each result once, with and without history", async () => {
  for (const history of [false, true]) {
    const paged = [];
    let cursor: string | undefined;
    do {
      const page = await search(t.admin, { q: "arn:aws", limit: 7, cursor, history });
      paged.push(...page.items.map(({ app, address }) => `${app.name} ${address}`));
      cursor = page.next ?? undefined;
    } while (cursor);
    expect(paged.length).toBeGreaterThan(30);
    expect(paged.sort()).toEqual((await findAll(t, "arn:aws", { history })).sort());
  }
});

test("history finds what was deleted, and names the last version that held it", async () => {
  t = scratch;
  const once = resource("aws_eip.old", { id: "one", public_ip: "100.64.77.9" });
  const kept = (ip: string) => resource("aws_eip.kept", { id: "two", public_ip: ip });
  await writeStates(t, "ips", stateOf({ lineage: "ips" }, [once, kept("100.64.77.10")]));
  await writeStates(t, "ips", stateOf({ lineage: "ips", serial: 2 }, [kept("100.64.88.1")]));
  await t.sync();
  expect(await findAll(t, "100.64.77")).toEqual([]);
  const { items } = await search(t.admin, { q: "100.64.77", history: true, limit: 10 });
  const { rows } = await t.runtime.db.execute(sql`select id from versions where lineage = 'ips' and serial = 1`);
  expect(items.map(({ address, past }) => [address, past])).toEqual([
    ["aws_eip.kept", { version: rows[0]?.id, deleted: false }],
    ["aws_eip.old", { version: rows[0]?.id, deleted: true }],
  ]);
  await t.store.delete("ips.tfstate");
  await t.sync();
  expect(await findAll(t, "100.64.88.1")).toEqual([]);
  expect(await findAll(t, "100.64.88.1", { history: true })).toEqual(["ips aws_eip.kept"]);
});

test("no secret, digest or placeholder matches", async () => {
  const { rows } = await t.runtime.db.execute<{ digest: string }>(
    sql`select digest from facts where kind = 'secret' limit 3`,
  );
  const queries = ["CANARY", "(sensitive", "value=CANARY*", "marked", "⟦", ...rows.map(({ digest }) => digest)];
  for (const history of [false, true]) for (const q of queries) expect(await findAll(t, q, { history }), q).toEqual([]);
});

test("a value that turns out to be a secret is no longer found or kept", async () => {
  t = scratch;
  const value = "plum-Harbour-7731-violet";
  await writeStates(t, "early", stateOf({ lineage: "early" }, [resource("thing_a.x", { id: "x", note: value })]));
  await t.sync();
  expect(await findAll(t, value)).toEqual(["early thing_a.x"]);
  const marks = { sensitive_attributes: [[{ type: "get_attr", value: "note" }]] };
  await writeStates(
    t,
    "later",
    stateOf({ lineage: "later" }, [resource("thing_b.y", { id: "y", note: value }, marks)]),
  );
  await t.sync();
  for (const history of [false, true]) expect(await findAll(t, value, { history })).toEqual([]);
  const kept = await t.runtime.db.execute(sql`select from estate_resources where text ilike ${`%${value}%`}`);
  expect(kept.rowCount).toBe(0);
  expect(await findAll(t, "thing_a")).toEqual(["early thing_a.x"]);
});

test("outputs are found by name or value, but never by a secret or in a hidden app", async () => {
  const outputs = async (q: string, as = t.admin) =>
    (await search(as, { q, limit: 10 })).outputs.items.map(({ app, name, matches }) => [
      app.name,
      name,
      matches[0]?.label,
    ]);
  expect(await outputs("SUBNET-45f129b658")).toEqual([["network", "private_subnet_ids", "private_subnet_ids[2]"]]);
  expect(await outputs("vpc_cidr=10.20.* app:network")).toEqual([["network", "vpc_cidr", "vpc_cidr"]]);
  expect(await outputs("vpn_shared")).toEqual([["network", "vpn_shared_key", undefined]]);
  const { rows } = await t.runtime.db.execute<{ digest: string }>(sql`select digest from published_outputs`);
  const never = ["CANARY", "vpn_shared_key=C*", "sensitive", "vpc_id type:aws_vpc", "vpc_id app:info"];
  for (const q of [...never, ...rows.map(({ digest }) => digest)]) expect(await outputs(q), q).toEqual([]);
  expect(await outputs("subnet-45f129b658", seeing(t, "shop-*"))).toEqual([]);
});

test("a hidden app gives no results", async () => {
  for (const history of [false, true]) {
    const found = await findAll(t, "vpc-ad8f361cbe083547a", { history, as: seeing(t, "shop-dev") });
    expect(found).toEqual(["shop-dev module.shop.aws_security_group.web"]);
  }
});

test("emptied tables are built again, and search works without its trigram index", async () => {
  t = scratch;
  const before = await findAll(t, "eu-west-1");
  await t.runtime.db.execute(sql`drop index estate_resources_text`);
  await t.runtime.leases.inTurn("estate", async () => {
    await t.runtime.db.execute(sql.raw(`truncate ${ESTATE_INDEX_TABLES.join(", ")}`));
    expect(await estateIsCurrent(t.runtime.db)).toBe(false);
  });
  expect(await catchUp(t.runtime, "all", 60_000)).toBe(true);
  expect(await findAll(t, "eu-west-1")).toEqual(before);
});
