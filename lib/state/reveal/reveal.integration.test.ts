import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { startRuntime, type TestRuntime } from "@/e2e/harness/runtime";
import { type Path, valueAt } from "@/lib/core/terraform/value";
import { listAudit } from "@/lib/insight/audit/service";
import type { App } from "@/lib/state/apps/tables";
import { listResources } from "@/lib/state/browse/testing";
import { listVersions } from "@/lib/state/browse/versions";
import { downloadRaw, revealValue } from "./service";
import type { RevealTarget } from "./target";

const KEY_SECRET = "kq7Zr2-used-as-a-key-91xW";
const DIGITS = "123456789012345678901234567890";
const DB = { address: "example_db.main" };

function stateWith(serial: number): Buffer {
  const resource = (name: string, instances: unknown[]) => ({
    mode: "managed",
    type: "example_db",
    name,
    provider: 'provider["registry.terraform.io/example/example"]',
    instances,
  });
  const attributes = {
    id: "db",
    password: `hunter2-Zx81-version-${serial}`,
    token: KEY_SECRET,
    url: `postgres://app:hunter2-Zx81-version-${serial}@db/app`,
    users: { [KEY_SECRET]: { password: "under-a-masked-key-77Qp" } },
  };
  const state = {
    version: 4,
    terraform_version: "1.9.0",
    serial,
    lineage: "one",
    outputs: { big: { value: { n: "DIGITS", $: "x" }, sensitive: true }, plain: { value: "open" } },
    resources: [
      resource("main", [{ attributes }, { deposed: "00aa11bb", attributes: { password: "deposed-Pw-55ab1" } }]),
      resource("keyed", [
        { index_key: KEY_SECRET, attributes: { password: "in-a-masked-address-3Jd" } },
        { index_key: "other", attributes: { password: "in-a-plain-address-8Kf" } },
      ]),
    ],
  };
  return Buffer.from(JSON.stringify(state).replace('"DIGITS"', DIGITS));
}

let world: TestRuntime;
let app: App;

const reveal = (target: RevealTarget, path: Path, versionId = "head", context = world.admin) =>
  revealValue(context, app.id, versionId, { target, path, reason: "rotating it" });
const entries = async (action: string) => (await listAudit(world.admin, { action, limit: 100 })).items;

beforeAll(async () => {
  world = await startRuntime();
  for (const serial of [1, 2]) await world.store.put("db.tfstate", stateWith(serial));
  await world.store.put("broken.tfstate", stateWith(1).subarray(0, 200));
  await world.sync();
  app = await world.app("db.tfstate");
});
afterAll(() => world.close());

test("a masked value is given exactly, from the version and object asked for", async () => {
  const older = (await listVersions(world.admin, app.id, { limit: 2 })).items[1]!.version.id;
  expect((await reveal(DB, ["password"])).text).toBe("hunter2-Zx81-version-2");
  expect((await reveal(DB, ["password"], older)).json).toBe('"hunter2-Zx81-version-1"');
  expect((await reveal(DB, ["url"])).text).toBe("postgres://app:hunter2-Zx81-version-2@db/app");
  expect((await reveal({ ...DB, deposed: "00aa11bb" }, ["password"])).text).toBe("deposed-Pw-55ab1");
  expect((await reveal({ output: "big" }, [])).json.replace(/\s/g, "")).toBe(`{"n":${DIGITS},"$":"x"}`);
});

test("masked keys in an address or path are followed, and no raw value reaches the log", async () => {
  const { items } = await listResources(world.admin, app.id, "head", { limit: 10 });
  const { address } = items.find((item) => item.address.includes("(sensitive"))!;
  expect((await reveal({ address }, ["password"])).text).toBe("in-a-masked-address-3Jd");
  const main = items.find((item) => item.address === DB.address && !item.deposed)!;
  const [standIn] = Object.keys(valueAt(main.attributes, ["users"])!);
  expect((await reveal(DB, ["users", standIn!, "password"])).text).toBe("under-a-masked-key-77Qp");
  const log = JSON.stringify(await entries("state.reveal"));
  expect(log).toContain("rotating it");
  expect(log).not.toMatch(/hunter2|kq7Zr2|-masked-/);
});

test("only one masked value can be asked for", async () => {
  for (const path of [[], ["id"], ["users"], ["absent"], ["password", 0], ["users", KEY_SECRET, "password"]])
    await expect(reveal(DB, path)).rejects.toMatchObject({ code: "not-masked" });
  await expect(reveal({ output: "plain" }, [])).rejects.toMatchObject({ code: "not-masked" });
  await expect(reveal({ output: "absent" }, [])).rejects.toMatchObject({ status: 404 });
});

test("no role brings the permission, and it reaches only the apps one may see", async () => {
  const admin = await world.person("admin");
  await expect(reveal(DB, ["password"], "head", admin)).rejects.toMatchObject({ status: 403 });
  await expect(downloadRaw(admin, app.id, "head", "why")).rejects.toMatchObject({ status: 403 });
  expect((await entries("state.download"))[0]).toMatchObject({ outcome: "refused", actorName: "admin@example.com" });
  const granted = (pattern: string): typeof admin => ({
    ...admin,
    actor: { ...admin.actor, role: null, scopes: ["reveal"], grants: [{ pattern, role: "viewer" }] },
  });
  await expect(reveal(DB, ["password"], "head", granted("other"))).rejects.toMatchObject({ status: 404 });
  expect((await reveal(DB, ["token"], "head", granted("db"))).text).toBe(KEY_SECRET);
});

test("a reveal or download that fails is recorded as failed, and never as done", async () => {
  const attempts = {
    "state.reveal": () => reveal(DB, ["password"]),
    "state.download": () => downloadRaw(world.admin, app.id, "head", "repair"),
  };
  for (const [action, attempt] of Object.entries(attempts)) {
    const before = (await entries(action)).length;
    const get = vi.spyOn(world.store, "get").mockResolvedValue(null);
    await expect(attempt()).rejects.toMatchObject({ code: "gone" });
    get.mockRestore();
    const after = await entries(action);
    expect([after.length, after[0]!.outcome]).toEqual([before + 1, "failed"]);
  }
});

test("nothing is handed out unless its entry commits", async () => {
  const { pool } = world.runtime;
  await pool.query("alter table audit_entries add constraint closed check (false) not valid");
  await expect(reveal(DB, ["password"])).rejects.toThrow();
  await pool.query("alter table audit_entries drop constraint closed");
});

test("a download is the stored bytes, readable or not", async () => {
  const { filename, bytes } = await downloadRaw(world.admin, app.id, "head", "repair");
  expect([filename, Buffer.from(bytes)]).toEqual(["db-2.tfstate", stateWith(2)]);
  const broken = await downloadRaw(world.admin, (await world.app("broken.tfstate")).id, "head", "repair");
  expect(Buffer.from(broken.bytes)).toEqual(stateWith(1).subarray(0, 200));
  expect((await entries("state.download"))[0]).toMatchObject({ outcome: "ok", appKey: "broken.tfstate" });
});
