import { sql } from "drizzle-orm";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { fixture, storeEstate } from "@/e2e/harness/installation";
import { startRuntime, type TestRuntime } from "@/e2e/harness/runtime";
import { blameOf, historyOf, openBiography } from "@/lib/insight/blame/service";
import { compareApps } from "@/lib/insight/environments/service";
import { getAppGraph } from "@/lib/insight/graph/service";
import { search } from "@/lib/insight/search/service";
import { getActivity, listTimeline } from "@/lib/insight/timeline/service";
import type { Context } from "@/lib/platform/runtime/context";
import { listAnomalies, setDismissed } from "./anomalies";
import { listUses, summariseUses } from "./inventory";
import { listOutputLinks, readersOfOutputs } from "./output-links";
import { resource, stateOf } from "./testing";
import { catchUp, ESTATE_INDEX_TABLES, estateIsCurrent } from "./upkeep";

/** Both begin with the sample estate. A test that writes turns to `scratch`, so that `sample` stays as it is. */
let sample: TestRuntime;
let scratch: TestRuntime;
let t: TestRuntime;

function seeing(...patterns: string[]): Context {
  const grants = patterns.map((pattern) => ({ pattern, role: "viewer" as const }));
  return { ...t.admin, actor: { ...t.admin.actor, kind: "user", role: null, grants } };
}

async function write(key: string, ...states: Buffer[]) {
  for (const state of states) await t.store.put(`${key}.tfstate`, state);
}

async function find(q: string, options: { history?: boolean; as?: Context } = {}) {
  const { items } = await search(options.as ?? t.admin, { q, limit: 1000, history: options.history });
  return items.map(({ app, address }) => `${app.name} ${address}`);
}

async function startWithEstate() {
  const house = await startRuntime();
  await storeEstate(house.store);
  await house.sync();
  return house;
}

beforeAll(async () => {
  sample = await startWithEstate();
  scratch = await startWithEstate();
});

beforeEach(() => {
  t = sample;
});

afterAll(() => Promise.all([sample.close(), scratch.close()]));

describe("the sample estate", () => {
  test("the inventory counts managed resources of visible apps", async () => {
    const { apps, resources, kinds } = summariseUses(await listUses(t.admin));
    expect([apps, resources]).toEqual([4, 47]);
    expect(kinds.terraform).toEqual([{ name: "1.15.5", apps: 4, resources: 47 }]);
    expect(kinds.module).toEqual([
      { name: "module.shop", apps: 2, resources: 29 },
      { name: "module.strap", apps: 1, resources: 5 },
    ]);
    expect(summariseUses(await listUses(seeing("info")))).toMatchObject({ apps: 1, resources: 5 });
  });

  test("dev against prod leaves only the differences that someone chose", async () => {
    const pair = { a: "shop-dev.tfstate", b: "shop-prod.tfstate" };
    const { diff } = await compareApps(t.admin, pair);
    const shown = diff.changes.flatMap(({ action, address, attributes }) => {
      const name = address.replace("module.shop.", "");
      return action === "update"
        ? attributes.filter((row) => !row.noise).map((row) => `${name} ${row.label}`)
        : `${action} ${name}`;
    });
    expect(shown).toEqual([
      "aws_cloudwatch_log_group.web retention_in_days",
      "aws_dynamodb_table.orders point_in_time_recovery[0].enabled",
      "aws_instance.web[0] instance_type",
      "aws_instance.web[0] user_data",
      "create aws_instance.web[1]",
      "random_password.db keepers.rotation",
    ]);
    expect(JSON.stringify(diff)).not.toMatch(/CANARY|"digest":|⟦/);
    await expect(compareApps(seeing("shop-dev"), pair)).rejects.toThrow("no such app");
  });

  test("the timeline pages through every write, and its chart counts the same ones", async () => {
    const all = (await listTimeline(t.admin, { limit: 100 })).items;
    expect(all).toHaveLength(17);
    const first = await listTimeline(t.admin, { limit: 10 });
    const rest = await listTimeline(t.admin, { limit: 10, cursor: first.next! });
    expect([...first.items, ...rest.items]).toEqual(all);
    const times = all.map(({ version }) => version.storedAt);
    const period = { from: times[12]!, to: times[2]! };
    const within = all.filter((_, index) => times[index]! >= period.from && times[index]! < period.to);
    expect((await listTimeline(t.admin, { ...period, limit: 100 })).items).toEqual(within);
    const count = async (...given: Parameters<typeof getActivity>) =>
      (await getActivity(...given)).bars.reduce((sum, bar) => sum + bar.writes, 0);
    expect(await count(t.admin, period)).toBe(within.length);
    expect([await count(t.admin, { app: "shop" }), await count(seeing("info"), {})]).toEqual([9, 4]);
    expect((await listTimeline(seeing("info"), { limit: 100 })).items).toHaveLength(4);
    await expect(getActivity(t.admin, { from: period.to, to: period.from })).rejects.toThrow("ends before");
  });

  test("a graph starts with its modules collapsed, and a focus follows dependencies both ways", async () => {
    const { id } = await t.app("shop-prod.tfstate");
    const { nodes, edges } = await getAppGraph(t.admin, id, {});
    expect(nodes.map((node) => [node.id, node.instances])).toContainEqual(["module.shop", 15]);
    expect(edges).toEqual([{ from: "module.shop", needs: "data.terraform_remote_state.network" }]);
    const { focus } = await getAppGraph(t.admin, id, { focus: "module.shop.aws_iam_instance_profile.web" });
    expect(focus?.neededBy.items.map((node) => node.id)).toEqual(["module.shop.aws_instance.web"]);
    expect(focus?.needs.items.map((node) => node.id)).toEqual(["module.shop.aws_iam_role.web"]);
    await expect(getAppGraph(seeing("info"), id, {})).rejects.toThrow("no such app");
  });
});

describe("blame", () => {
  async function story(app: string, key: string, version?: string) {
    const biography = await openBiography(t.admin, (await t.app(`${app}.tfstate`)).id, key, version);
    const { items } = await historyOf(t.runtime, biography, { limit: 100 });
    const blame = await blameOf(t.runtime, biography);
    return {
      ...{ key: biography.key, present: biography.present, items, blame },
      actions: items.map(({ action, version }) => `${version.serial} ${action}`),
      serials: Object.fromEntries(blame.map(({ label, version }) => [label, version?.serial])),
    };
  }

  test("a resource is followed through moves, and an attribute through shifts in its list", async () => {
    t = scratch;
    const thing = (address: string, size: number, ports: number[]) =>
      resource(address, { id: "thing-one", size, ports });
    const usurper = resource("thing_e.a", { id: "thing-two" });
    const states = [
      [thing("thing_e.a", 1, [80])],
      [thing("thing_e.a", 2, [80])],
      [thing("module.m.thing_e.b", 2, [80])],
      [thing("module.m.thing_e.b", 2, [22, 80])],
      [thing("module.m.thing_e.b", 2, [22, 80]), usurper],
      [usurper],
    ];
    await write(
      "story",
      ...states.map((resources, index) => stateOf({ lineage: "story", serial: index + 1 }, resources)),
    );
    await t.sync();
    const moved = await story("story", "module.m.thing_e.b");
    expect(moved.actions).toEqual(["6 delete", "4 update", "3 move", "2 update", "1 create"]);
    expect(moved.present).toBe(false);
    expect(moved.serials).toEqual({ id: 1, size: 2, "ports[0]": 4, "ports[1]": 1 });
    expect(moved.items[3]?.attributes).toMatchObject([{ label: "size", before: 1, after: 2 }]);
    expect((await story("story", "thing_e.a")).actions).toEqual(["5 create"]);
    const earlier = await story("story", "thing_e.a", moved.items[1]?.version.id);
    expect([earlier.key, earlier.present, earlier.actions.length]).toEqual(["module.m.thing_e.b", true, 4]);
    await expect(story("story", "thing_e.never")).rejects.toThrow("no resource at that address");
  });

  test("a rotated secret is blamed on its rotation, and stays masked", async () => {
    const { serials, items, blame } = await story("shop-prod", "module.shop.aws_ssm_parameter.payments_api_key");
    expect(serials.value).toBe(JSON.parse(fixture("estate/shop-prod/states/04.tfstate").toString()).serial);
    expect(serials.name).toBe(items.at(-1)?.version.serial);
    expect(JSON.stringify([items, blame])).not.toMatch(/CANARY|"digest":/);
  });
});

describe("search", () => {
  test("an id finds its owner first, then what mentions it, with the attribute that matched", async () => {
    const { items } = await search(t.admin, { q: "VPC-ad8f361cbe083547a", limit: 100 });
    expect(items[0]).toMatchObject({ address: "aws_vpc.main", exact: true, app: { key: "network.tfstate" } });
    const mention = items.find(({ app }) => app.name === "shop-dev");
    expect(mention?.matches[0]).toMatchObject({ label: "vpc_id", match: "vpc-ad8f361cbe083547a" });
  });

  test("addresses, parts of values, filters and attribute tests narrow one another", async () => {
    const web = "module.shop.aws_instance.web";
    expect(await find("10.20.10.6")).toEqual([`shop-prod ${web}[0]`]);
    expect(await find('aws_subnet.this["private-c"]')).toEqual(['network aws_subnet.this["private-c"]']);
    expect(await find("arn:aws:s3:::larkspur-info type:aws_s3_bucket")).toEqual([
      "info module.strap.aws_s3_bucket.site",
    ]);
    expect(await find("type:aws_inst* tags.Environment=dev")).toEqual([`shop-dev ${web}[0]`]);
    expect(await find("type:aws_instance tags.Environment= app:shop-dev")).toEqual([`shop-dev ${web}[0]`]);
    expect(await find("WORKERS=4 app:shop-dev")).toEqual([`shop-dev ${web}[0]`]);
    expect(await find('"apt-get install" instance_type= app:*dev')).toEqual([`shop-dev ${web}[0]`]);
    expect(await find("provider:random module:strap")).toEqual(["info module.strap.random_id.suffix"]);
    for (const q of ["module:stra", "tags.Environment=de", "tags.Nobody=", "%%%", "t3_micro", ""])
      expect(await find(q), q).toEqual([]);
    await expect(find("is:purple")).rejects.toThrow("is: takes one of");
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
      expect(paged.sort()).toEqual((await find("arn:aws", { history })).sort());
    }
  });

  test("history finds what was deleted, and names the last version that held it", async () => {
    t = scratch;
    const once = resource("aws_eip.old", { id: "one", public_ip: "100.64.77.9" });
    const kept = (ip: string) => resource("aws_eip.kept", { id: "two", public_ip: ip });
    await write("ips", stateOf({ lineage: "ips" }, [once, kept("100.64.77.10")]));
    await write("ips", stateOf({ lineage: "ips", serial: 2 }, [kept("100.64.88.1")]));
    await t.sync();
    expect(await find("100.64.77")).toEqual([]);
    const { items } = await search(t.admin, { q: "100.64.77", history: true, limit: 10 });
    const { rows } = await t.runtime.db.execute(sql`select id from versions where lineage = 'ips' and serial = 1`);
    expect(items.map(({ address, past }) => [address, past])).toEqual([
      ["aws_eip.kept", { version: rows[0]?.id, deleted: false }],
      ["aws_eip.old", { version: rows[0]?.id, deleted: true }],
    ]);
    await t.store.delete("ips.tfstate");
    await t.sync();
    expect(await find("100.64.88.1")).toEqual([]);
    expect(await find("100.64.88.1", { history: true })).toEqual(["ips aws_eip.kept"]);
  });

  test("no secret, digest or placeholder matches", async () => {
    const { rows } = await t.runtime.db.execute<{ digest: string }>(
      sql`select digest from facts where kind = 'secret' limit 3`,
    );
    const queries = ["CANARY", "(sensitive", "value=CANARY*", "marked", "⟦", ...rows.map(({ digest }) => digest)];
    for (const history of [false, true]) for (const q of queries) expect(await find(q, { history }), q).toEqual([]);
  });

  test("a value that turns out to be a secret is no longer found or kept", async () => {
    t = scratch;
    const value = "plum-Harbour-7731-violet";
    await write("early", stateOf({ lineage: "early" }, [resource("thing_a.x", { id: "x", note: value })]));
    await t.sync();
    expect(await find(value)).toEqual(["early thing_a.x"]);
    const marks = { sensitive_attributes: [[{ type: "get_attr", value: "note" }]] };
    await write("later", stateOf({ lineage: "later" }, [resource("thing_b.y", { id: "y", note: value }, marks)]));
    await t.sync();
    for (const history of [false, true]) expect(await find(value, { history })).toEqual([]);
    const kept = await t.runtime.db.execute(sql`select from estate_resources where text ilike ${`%${value}%`}`);
    expect(kept.rowCount).toBe(0);
    expect(await find("thing_a")).toEqual(["early thing_a.x"]);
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
    expect(await outputs("subnet-45f129b658", seeing("shop-*"))).toEqual([]);
  });

  test("a hidden app gives no results", async () => {
    for (const history of [false, true]) {
      const found = await find("vpc-ad8f361cbe083547a", { history, as: seeing("shop-dev") });
      expect(found).toEqual(["shop-dev module.shop.aws_security_group.web"]);
    }
  });

  test("emptied tables are built again, and search works without its trigram index", async () => {
    t = scratch;
    const before = await find("eu-west-1");
    await t.runtime.db.execute(sql`drop index estate_resources_text`);
    await t.runtime.leases.inTurn("estate", async () => {
      await t.runtime.db.execute(sql.raw(`truncate ${ESTATE_INDEX_TABLES.join(", ")}`));
      expect(await estateIsCurrent(t.runtime.db)).toBe(false);
    });
    expect(await catchUp(t.runtime, "all", 60_000)).toBe(true);
    expect(await find("eu-west-1")).toEqual(before);
  });
});

describe("anomalies", () => {
  const many = (count: number) => Array.from({ length: count }, (_, n) => resource(`thing_c.r${n}`, { id: `r${n}` }));
  const kinds = async (context: Context) =>
    (await listAnomalies(context)).map(({ kind, apps }) => `${kind} ${apps.map(({ name }) => name).sort()}`).sort();

  beforeAll(async () => {
    t = scratch;
    const real = resource("aws_instance.a", { id: "i-0123456789abcdef0" });
    const common = [
      resource("random_uuid.u", { id: "7c9e6679-7425-40de-944b-e07fc1f90ae7" }),
      resource("aws_db_subnet_group.g", { id: "app-20240101" }),
      resource("data.aws_vpc.v", { id: "vpc-ad8f361cbe083547a" }),
    ];
    const role = (account: number) =>
      resource("aws_iam_role.r", { id: "web", arn: `arn:aws:iam::${account}:role/web` });
    await write("twin-a", stateOf({ lineage: "a" }, [real, role(1), ...common]));
    await write("twin-b", stateOf({ lineage: "b" }, [resource("aws_instance.b", real[1])]));
    await write("innocent", stateOf({ lineage: "c" }, [role(2), ...common]));
    for (const key of ["copy-a", "copy-b"]) await write(key, stateOf({ lineage: "same" }, many(1)));
    await write("back", stateOf({ lineage: "d", serial: 5 }, many(1)), stateOf({ lineage: "d", serial: 3 }, many(2)));
    await write("swap", stateOf({ lineage: "e", serial: 5 }, many(1)), stateOf({ lineage: "f" }, many(1)));
    await write("loss", stateOf({ lineage: "g" }, many(10)), stateOf({ lineage: "g", serial: 2 }, many(2)));
    await write("mended", ...[10, 0, 10].map((count, serial) => stateOf({ lineage: "h", serial }, many(count))));
    await write("reused", stateOf({ lineage: "i", serial: 9 }, many(10)));
    await t.store.delete("reused.tfstate");
    await write("reused", stateOf({ lineage: "j" }, many(1)));
    const leftovers = [{ status: "tainted" }, { deposed: "abcd1234" }];
    await write(
      "left",
      stateOf(
        { lineage: "k" },
        leftovers.map((extra, n) => resource(`thing_d.r${n}`, { id: "x" }, extra)),
      ),
    );
    for (const [key, age] of [
      ["left", 7_200_000],
      ["back", 60_000],
    ] as const) {
      const lock = { ID: key, Who: "ci@runner", Operation: "OperationTypeApply", Created: new Date(Date.now() - age) };
      await t.store.put(`${key}.tfstate.tflock`, Buffer.from(JSON.stringify(lock)));
    }
    await t.sync();
    await t.runtime.db.execute(sql`update locks set since = now() - interval '2 hours' where key = 'left.tfstate'`);
  });

  test("a healthy estate has none", async () => {
    expect(await kinds(t.admin)).toEqual([]);
  });

  test("each kind is found, and ids that are not unique raise no alarm", async () => {
    t = scratch;
    expect(await kinds(t.admin)).toEqual([
      "deposed left",
      "lineage-changed swap",
      "long-lock left",
      "resources-lost loss",
      "serial-backwards back",
      "shared-lineage copy-a,copy-b",
      "shared-object twin-a,twin-b",
      "tainted left",
    ]);
    expect(await find("is:shared")).toEqual(["twin-a aws_instance.a", "twin-b aws_instance.b"]);
  });

  test("nothing gives away a hidden app", async () => {
    t = scratch;
    const as = seeing("twin-a", "copy-b", "back");
    expect(await kinds(as)).toEqual(["serial-backwards back"]);
    expect(await find("is:shared", { as })).toEqual([]);
  });

  test("a dismissal needs a reviewer, is audited, and does not hide a repeat", async () => {
    t = scratch;
    const backwards = async () => (await listAnomalies(t.admin)).find(({ kind }) => kind === "serial-backwards")!;
    const { id } = await backwards();
    await expect(setDismissed(seeing("back"), [id], true)).rejects.toThrow("reviewer role");
    await expect(setDismissed(seeing("info"), [id], true)).rejects.toThrow("no such anomaly");
    await setDismissed(t.admin, [id], true);
    expect((await backwards()).dismissed?.by).toBe("admin-token");
    const audited = await t.runtime.db.execute(
      sql`select outcome from audit_entries where action = 'anomaly.dismiss' order by seq`,
    );
    expect(audited.rows).toEqual([{ outcome: "refused" }, { outcome: "ok" }]);
    await write("back", stateOf({ lineage: "d", serial: 1 }, many(2)));
    await t.sync();
    expect((await backwards()).dismissed).toBeNull();
  });
});

describe("outputs", () => {
  const links = async (context: Context) =>
    (await listOutputLinks(context)).map(({ consumer, producer, outdated }) => [
      consumer.name,
      producer?.name,
      outdated,
    ]);

  test("consumers are linked to their producer, and are out of date once it changes what they hold", async () => {
    t = scratch;
    expect(await links(t.admin)).toEqual([
      ["shop-dev", "network", []],
      ["shop-prod", "network", []],
    ]);
    const state = JSON.parse(fixture("estate/network/states/04.tfstate").toString());
    state.serial++;
    state.outputs.vpn_shared_key.value = "CANARY-rotated-key";
    state.outputs.added = { value: "new", type: "string" };
    delete state.outputs.vpc_cidr;
    await write("network", Buffer.from(JSON.stringify(state)));
    await t.sync();
    expect((await links(t.admin))[0]).toEqual(["shop-dev", "network", ["vpc_cidr", "vpn_shared_key"]]);
  });

  test("hidden readers and producers are absent", async () => {
    const { id } = await t.app("network.tfstate");
    const readers = await readersOfOutputs(seeing("network", "shop-dev"), id, ["vpc_id", "added"]);
    expect(readers.map(({ app, outputs }) => [app.name, outputs])).toEqual([["shop-dev", ["vpc_id"]]]);
    expect(await links(seeing("shop-dev"))).toEqual([["shop-dev", undefined, []]]);
  });
});
