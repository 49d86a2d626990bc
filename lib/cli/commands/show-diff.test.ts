import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { afterEach, expect, test, vi } from "vitest";
import { tempDir } from "@/e2e/harness/tools";
import { stateWith } from "@/lib/core/diff/testing";
import { ACME } from "@/lib/core/providers/testing";
import { runDiff } from "./diff";
import { runShow } from "./show";

const [OLD, NEW] = ["before", "after"].map((name) => `fixtures/plans/basic-crud/${name}.tfstate`);
const PLAN = "fixtures/plans/basic-crud/plan.json";
const ENCRYPTED = "fixtures/states/encrypted-opentofu.tfstate";

async function capture(run) {
  let printed = "";
  const write = vi.spyOn(process.stdout, "write").mockImplementation((text, done) => {
    printed += text;
    done();
    return true;
  });
  const status = await run().finally(() => write.mockRestore());
  return { status, printed };
}

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

test("- is standard input", async () => {
  vi.spyOn(process, "stdin", "get").mockReturnValue(Readable.from([readFileSync(PLAN)]));
  const { printed } = await capture(() => runShow("-", { json: true }));
  expect(JSON.parse(printed)).toMatchObject({ kind: "plan", counts: { add: 1, change: 1, destroy: 1 } });
});

test.each([
  [OLD, NEW, false, 0],
  [OLD, NEW, true, 1],
  [OLD, OLD, true, 0],
  [PLAN, PLAN, true, 0],
  [PLAN, "fixtures/plans/no-changes/plan.json", true, 1],
])("diff of %s and %s, with --exit-code %s, exits %i", async (a, b, exitCode, status) => {
  expect((await capture(() => runDiff(a, b, { exitCode }))).status).toBe(status);
});

test("an encrypted state needs its passphrase", async () => {
  vi.stubEnv("STATEHOUSE_PASSPHRASE", "");
  await expect(runShow(ENCRYPTED, {})).rejects.toThrow(/encrypted.*serial|serial.*encrypted/is);
  vi.stubEnv("STATEHOUSE_PASSPHRASE", "CANARY-passphrase-1");
  expect((await capture(() => runShow(ENCRYPTED, {}))).printed).toMatch(/^State: [1-9].*encrypted/);
});

test("bad input names the file and the next step", async () => {
  await expect(runShow("missing.json", {})).rejects.toThrow("missing.json: There is no such file");
  await expect(runShow("fixtures", {})).rejects.toThrow("This is a folder");
  await expect(runShow("fixtures/mistakes/binary.tfplan", {})).rejects.toThrow("show -json");
  await expect(runDiff(OLD, PLAN, {})).rejects.toThrow("Give two states or two plans");
  await expect(runDiff("-", "-", {})).rejects.toThrow("only one of the two");
});

test("the config file's schemas say what is secret and what is a set", async () => {
  const folder = tempDir();
  const write = (name, content) => {
    writeFileSync(join(folder, name), JSON.stringify(content));
    return join(folder, name);
  };
  const [a, b] = ["ab", "ba"].map((zones) =>
    write(zones, stateWith([["acme_gate.a", { motto: "tulip", zones: [...zones] }]])),
  );
  const outcome = async () => [
    (await capture(() => runShow(a, { json: true }))).printed.includes("tulip"),
    (await capture(() => runDiff(a, b, { exitCode: true }))).status,
  ];
  expect(await outcome()).toEqual([true, 1]);
  write("acme.json", ACME);
  vi.stubEnv("STATEHOUSE_CONFIG", write("statehouse.yaml", { masking: { schemas: ["acme.json"] } }));
  expect(await outcome()).toEqual([false, 0]);
});
