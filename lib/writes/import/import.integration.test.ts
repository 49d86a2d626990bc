import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, afterEach, beforeAll, expect, test, vi } from "vitest";
import { startRuntime, type TestRuntime } from "@/e2e/harness/runtime";
import { tempDir } from "@/e2e/harness/tools";
import { appText } from "@/lib/cli/support/import-text";
import { parseLock } from "@/lib/platform/storage/port/lock-info";
import { StorageError } from "@/lib/platform/storage/port/storage";
import { fileLock } from "@/lib/platform/storage/s3/file-lock";
import { listVersions } from "@/lib/state/browse/versions";
import { httpBlock } from "@/lib/writes/backend/blocks";
import { lockOf, stateOf, storedTexts } from "@/lib/writes/backend/testing";
import { type DirectoryOptions, importDirectory, type Report } from "./directory";
import { findLocalStates } from "./find";
import { packApp, unpackApp } from "./model";
import { importApp } from "./service";

let app: TestRuntime;

beforeAll(async () => {
  app = await startRuntime();
});
afterEach(() => vi.restoreAllMocks());
afterAll(() => app.close());

function folderWith(files: Record<string, string | Buffer>, root = join(tempDir("import"), "infra")) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  return root;
}

function run(directory: string, options: DirectoryOptions = {}, context = app.admin) {
  return importDirectory(directory, options, (appOptions, local) =>
    importApp(context, appOptions, async () => unpackApp(Buffer.from(packApp(local))), "remote"),
  );
}

const statuses = ({ apps }: Report) => Object.fromEntries(apps.map(({ name, status }) => [name, status]));
const history = (name: string) => storedTexts(app.store, `${name}.tfstate`);

test("every state gets a name of its own, and what is not a current state is passed over", async () => {
  const states = [
    "terraform.tfstate",
    "terraform.tfstate.d/staging/terraform.tfstate",
    "shop.tfstate",
    "shop/terraform.tfstate",
    "team/dns/terraform.tfstate",
    "team/dns/.terraform/terraform.tfstate",
    "team/dns/errored.tfstate",
    "lost/terraform.tfstate.backup",
    "moved/terraform.tfstate.backup",
  ];
  const root = folderWith({ ...Object.fromEntries(states.map((path) => [path, "x"])), "moved/terraform.tfstate": "" });
  symlinkSync(root, join(root, "loop"));
  const { apps, skipped } = await findLocalStates(root);
  expect(apps.map(({ name, workspace }) => `${name} ${workspace}`).sort()).toEqual([
    "infra default",
    "infra staging",
    "shop default",
    "shop/terraform default",
    "team/dns default",
  ]);
  expect(skipped.map(({ path }) => path).sort()).toEqual([
    "loop",
    "lost/terraform.tfstate",
    "moved/terraform.tfstate",
    "team/dns/errored.tfstate",
  ]);
  await expect(run(join(root, "missing"))).rejects.toThrow("cannot be read (ENOENT)");
  await expect(run(folderWith({ "main.tf": "" }))).rejects.toThrow("no .tfstate file");
});

test("backups go oldest first under the current file, after a dry run that stores nothing", async () => {
  const earlier = stateOf(50, { lineage: "earlier" });
  const root = folderWith({
    "terraform.tfstate": stateOf(9),
    "terraform.tfstate.backup": stateOf(8),
    "terraform.tfstate.1700000001.backup": stateOf(12),
    "terraform.tfstate.1700000002.backup": stateOf(2),
    "terraform.tfstate.1700000003.backup": earlier,
    "terraform.tfstate.1700000004.backup": stateOf(9),
    "terraform.tfstate.1700000005.backup": "{",
    "terraform.tfstate.d/dev/terraform.tfstate": stateOf(1),
  });
  const dry = await run(root, { prefix: "/order/", dryRun: true });
  expect(await history("order/infra")).toEqual([]);
  const real = await run(root, { prefix: "order" });
  expect(real.apps).toEqual(dry.apps.map((entry) => ({ ...entry, status: "imported" })));
  expect(await history("order/infra")).toEqual([earlier, stateOf(2), stateOf(8), stateOf(12), stateOf(9)]);
  expect(real.apps.map(appText).join()).toMatch(/1700000005\.backup is left out/);
  expect(real.apps.map(appText).join()).toMatch(/1700000001\.backup has a higher serial/);
  expect(await app.app("env:/dev/order/infra.tfstate")).toMatchObject({ name: "order/infra", workspace: "dev" });
  const { items } = await listVersions(app.admin, (await app.app("order/infra.tfstate")).id, { limit: 1 });
  expect(items).toMatchObject([{ version: { serial: 9 }, ownWrite: { kind: "import", actorName: "admin-token" } }]);
});

test("a second run adds only a later serial, and nothing once the two copies have gone separate ways", async () => {
  const root = folderWith({ "again.tfstate": stateOf(2), "again.tfstate.backup": stateOf(1) });
  await run(root);
  expect(statuses(await run(root))).toEqual({ again: "present" });
  folderWith({ "again.tfstate": stateOf(3), "again.tfstate.backup": stateOf(2) }, root);
  expect(statuses(await run(root))).toEqual({ again: "imported" });
  await app.store.put("again.tfstate", Buffer.from(stateOf(4)));
  expect(statuses(await run(root))).toEqual({ again: "present" });
  for (const backup of [stateOf(3), stateOf(4, { input: "local" })]) {
    folderWith({ "again.tfstate": stateOf(5), "again.tfstate.backup": backup }, root);
    expect((await run(root)).apps).toMatchObject([{ status: "failed", error: expect.stringContaining("state push") }]);
  }
  folderWith({ "again.tfstate.backup": stateOf(4) }, root);
  expect(statuses(await run(root))).toEqual({ again: "imported" });
  folderWith({ "again.tfstate": stateOf(9), "again.tfstate.backup": stateOf(8) }, root);
  expect(statuses(await run(root))).toEqual({ again: "imported" });
  folderWith({ "again.tfstate": stateOf(7) }, root);
  expect(statuses(await run(root))).toEqual({ again: "failed" });
  expect(await history("again")).toEqual([1, 2, 3, 4, 5, 8, 9].map((serial) => stateOf(serial)));
});

test("a later serial goes to the key that has the name, and namesakes stay apart", async () => {
  await app.store.put("conv/terraform.tfstate", Buffer.from(stateOf(1)));
  const other = stateOf(7, { lineage: "other" });
  const root = folderWith({
    "conv/terraform.tfstate": stateOf(3),
    "twin/terraform.tfstate": stateOf(1),
    "twin.tfstate": other,
  });
  await run(root);
  expect(statuses(await run(root))).toEqual({ conv: "present", twin: "present", "twin/terraform": "present" });
  expect([await history("conv"), await history("conv/terraform")]).toEqual([[], [stateOf(1), stateOf(3)]]);
  expect([await history("twin"), await history("twin/terraform")]).toEqual([[other], [stateOf(1)]]);
});

test("what is only named like a state is listed, and one file is taken whatever its name", async () => {
  const odd = { "prod.tfstate.json": stateOf(1), "QA.TFSTATE": stateOf(1) };
  expect((await run(folderWith({ ...odd, ".prod.tfstate.lock.info": "", "main.tf": "" }))).skipped).toMatchObject([
    { path: "QA.TFSTATE", fault: true },
    { path: "prod.tfstate.json", fault: true },
  ]);
  const root = folderWith({
    ...odd,
    "web/terraform.tfstate": stateOf(2),
    "web/terraform.tfstate.backup": stateOf(1),
    "web/terraform.tfstate.d/dev/terraform.tfstate": stateOf(5),
  });
  const one = (path: string) => run(join(root, path), { prefix: "one" });
  for (const [path, key] of [
    ["prod.tfstate.json", "one/prod.tfstate"],
    ["QA.TFSTATE", "one/QA.tfstate"],
    ["web/terraform.tfstate", "one/web.tfstate"],
    ["web/terraform.tfstate.d/dev/terraform.tfstate", "env:/dev/one/web.tfstate"],
  ])
    expect(await one(path)).toMatchObject({ apps: [{ status: "imported", key }], skipped: [] });
  expect(await history("one/web")).toEqual([stateOf(1), stateOf(2)]);
  expect(await one("web/terraform.tfstate.backup")).toMatchObject({ apps: [], skipped: [{ fault: true }] });
});

test("an interrupted run leaves the app locked, and the next run finishes it", async () => {
  const texts = [stateOf(7, { lineage: "earlier" }), stateOf(1), stateOf(2)];
  const root = folderWith({ "cut.tfstate.bak": texts[0]!, "cut.tfstate.backup": texts[1]!, "cut.tfstate": texts[2]! });
  const put = app.store.put.bind(app.store);
  const broken = vi.spyOn(app.store, "put").mockImplementation(async (key, bytes, options) => {
    if (Buffer.from(bytes).toString() === texts[1]) throw new StorageError("unavailable", "Cut off.");
    return put(key, bytes, options);
  });
  expect(statuses(await run(root))).toEqual({ cut: "failed" });
  expect((await fileLock(app.store).read("cut.tfstate"))?.info).toContain("partly imported");
  broken.mockRestore();
  expect(statuses(await run(root))).toEqual({ cut: "imported" });
  expect(await history("cut")).toEqual(texts);
  expect(await fileLock(app.store).read("cut.tfstate")).toBeNull();
});

test("a bad file, a lock or another state stops only its own app, and odd encodings become plain", async () => {
  await app.store.put("taken.tfstate", Buffer.from(stateOf(1, { lineage: "theirs" })));
  await fileLock(app.store).acquire("busy.tfstate", parseLock(lockOf("theirs")));
  const text = stateOf(1, { input: "café" }).replace('"thing","input"', '12345678901234567890,"input"');
  const root = folderWith({
    "bad.tfstate": stateOf(2).slice(0, 50),
    "bad.tfstate.backup": stateOf(1),
    "bom.tfstate": `\uFEFF${text}`,
    "busy.tfstate": text,
    "pointer.tfstate": JSON.stringify({ version: 3, serial: 1, backend: { type: "s3" }, modules: [] }),
    "shown.tfstate": JSON.stringify({ format_version: "1.0", values: {} }),
    "taken.tfstate": text,
    "wide.tfstate": Buffer.from(`\uFEFF${text}`, "utf16le"),
  });
  const { bom, wide, ...rest } = statuses(await run(root));
  expect([bom, wide]).toEqual(["imported", "imported"]);
  expect(Object.values(rest)).toEqual(Array(5).fill("failed"));
  for (const name of ["bom", "wide"]) expect(await history(name)).toEqual([`${text}\n`]);
  for (const name of ["bad", "busy"]) expect(await history(name)).toEqual([]);
  expect(await history("taken")).toEqual([stateOf(1, { lineage: "theirs" })]);
});

test("importing needs state:write, a known source and a whole upload", async () => {
  const root = folderWith({ "denied.tfstate": stateOf(1) });
  const report = await run(root, {}, await app.person("operator"));
  expect(report.apps).toMatchObject([{ status: "failed", error: expect.stringContaining("state:write") }]);
  await expect(run(root, { source: "s3://other" })).rejects.toThrow("Choose from: embedded");
  const packed = packApp({ current: { path: "x", time: 0, bytes: Buffer.from(stateOf(1)) }, backups: [] });
  expect(() => unpackApp(Buffer.from(packed.subarray(0, -1)))).toThrow("cut short");
  expect(await history("denied")).toEqual([]);
});

test("a name stays text in a backend block and on a terminal", () => {
  const template = ["$", "{x}"].join("");
  expect(httpBlock("http://h", `a b/${template}"?#`)).toContain('"http://h/api/backend/a%20b/%24%7Bx%7D%22%3F%23"');
  const name = "red\u001b[31m";
  expect(appText({ name, path: name, workspace: "default", status: "failed", error: "" })).not.toContain("\u001b");
});
