import { sql } from "drizzle-orm";
import { afterAll, beforeAll, expect, test } from "vitest";
import { findAll, seeing, startWithEstate, writeStates } from "@/e2e/harness/estate";
import type { TestRuntime } from "@/e2e/harness/runtime";
import { resource, stateOf } from "@/lib/insight/estate/testing";
import type { Context } from "@/lib/platform/runtime/context";
import { listAnomalies, setDismissed } from "./anomalies";

let t: TestRuntime;
/** What the sample estate had before anything was added to it. */
let atFirst: string[];

const many = (count: number) => Array.from({ length: count }, (_, n) => resource(`thing_c.r${n}`, { id: `r${n}` }));
const kinds = async (context: Context) =>
  (await listAnomalies(context)).map(({ kind, apps }) => `${kind} ${apps.map(({ name }) => name).sort()}`).sort();

beforeAll(async () => {
  t = await startWithEstate();
  atFirst = await kinds(t.admin);
  const real = resource("aws_instance.a", { id: "i-0123456789abcdef0" });
  const common = [
    resource("random_uuid.u", { id: "7c9e6679-7425-40de-944b-e07fc1f90ae7" }),
    resource("aws_db_subnet_group.g", { id: "app-20240101" }),
    resource("data.aws_vpc.v", { id: "vpc-ad8f361cbe083547a" }),
  ];
  const role = (account: number) => resource("aws_iam_role.r", { id: "web", arn: `arn:aws:iam::${account}:role/web` });
  await writeStates(t, "twin-a", stateOf({ lineage: "a" }, [real, role(1), ...common]));
  await writeStates(t, "twin-b", stateOf({ lineage: "b" }, [resource("aws_instance.b", real[1])]));
  await writeStates(t, "innocent", stateOf({ lineage: "c" }, [role(2), ...common]));
  for (const key of ["copy-a", "copy-b"]) await writeStates(t, key, stateOf({ lineage: "same" }, many(1)));
  await writeStates(
    t,
    "back",
    stateOf({ lineage: "d", serial: 5 }, many(1)),
    stateOf({ lineage: "d", serial: 3 }, many(2)),
  );
  await writeStates(t, "swap", stateOf({ lineage: "e", serial: 5 }, many(1)), stateOf({ lineage: "f" }, many(1)));
  await writeStates(t, "loss", stateOf({ lineage: "g" }, many(10)), stateOf({ lineage: "g", serial: 2 }, many(2)));
  await writeStates(t, "mended", ...[10, 0, 10].map((count, serial) => stateOf({ lineage: "h", serial }, many(count))));
  await writeStates(t, "reused", stateOf({ lineage: "i", serial: 9 }, many(10)));
  await t.store.delete("reused.tfstate");
  await writeStates(t, "reused", stateOf({ lineage: "j" }, many(1)));
  const leftovers = [{ status: "tainted" }, { deposed: "abcd1234" }];
  await writeStates(
    t,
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

afterAll(() => t.close());

test("a healthy estate has none", async () => {
  expect(atFirst).toEqual([]);
});

test("each kind is found, and ids that are not unique raise no alarm", async () => {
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
  expect(await findAll(t, "is:shared")).toEqual(["twin-a aws_instance.a", "twin-b aws_instance.b"]);
});

test("nothing gives away a hidden app", async () => {
  const as = seeing(t, "twin-a", "copy-b", "back");
  expect(await kinds(as)).toEqual(["serial-backwards back"]);
  expect(await findAll(t, "is:shared", { as })).toEqual([]);
});

test("a dismissal needs a reviewer, is audited, and does not hide a repeat", async () => {
  const backwards = async () => (await listAnomalies(t.admin)).find(({ kind }) => kind === "serial-backwards")!;
  const { id } = await backwards();
  await expect(setDismissed(seeing(t, "back"), [id], true)).rejects.toThrow("reviewer role");
  await expect(setDismissed(seeing(t, "info"), [id], true)).rejects.toThrow("no such anomaly");
  await setDismissed(t.admin, [id], true);
  expect((await backwards()).dismissed?.by).toBe("admin-token");
  const audited = await t.runtime.db.execute(
    sql`select outcome from audit_entries where action = 'anomaly.dismiss' order by seq`,
  );
  expect(audited.rows).toEqual([{ outcome: "refused" }, { outcome: "ok" }]);
  await writeStates(t, "back", stateOf({ lineage: "d", serial: 1 }, many(2)));
  await t.sync();
  expect((await backwards()).dismissed).toBeNull();
});
