import { createHash } from "node:crypto";
import { mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { strToU8, zipSync } from "fflate";
import { afterEach, expect, test, vi } from "vitest";
import { tempDir } from "@/e2e/harness/tools";
import { gatherPlacedPlans, placeLoneFile } from "./gather";

afterEach(() => vi.restoreAllMocks());

const field = (number: number, bytes: Uint8Array) => Buffer.from([number * 8 + 2, bytes.length, ...bytes]);
const packed = (text: string) => [0xa0 + text.length, ...strToU8(text)];

/** As much of a saved plan as is read without the tool. */
function plan(key: string, source = `# ${key}`, serial = 1) {
  const settings = Buffer.from([0x82, ...["bucket", "b", "key", key].flatMap(packed)]);
  return zipSync({
    tfplan: field(13, Buffer.concat([field(1, strToU8("s3")), field(2, field(1, settings))])),
    tfstate: strToU8(JSON.stringify({ serial })),
    "tfconfig/m-/main.tf": strToU8(source),
  });
}

const initialised = (folder: string, key: string, source = `# ${key}`) => ({
  [`${folder}/main.tf`]: source,
  [`${folder}/.terraform/terraform.tfstate`]: JSON.stringify({ backend: { type: "s3", config: { bucket: "b", key } } }),
});

const cached = (folder: string, key: string) => ({
  ...initialised(folder, key, "# shared"),
  [`${folder}/.terragrunt-module-manifest`]: "",
  [`${folder}/terragrunt.hcl`]: "",
});

function checkout(files: Record<string, string | Uint8Array>, from = ".") {
  const root = realpathSync(tempDir("plans"));
  const write = (more: typeof files) => {
    for (const [path, content] of Object.entries(more)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), content);
    }
  };
  write({ ".git/HEAD": "", ...files });
  vi.spyOn(process, "cwd").mockReturnValue(join(root, from));
  async function gather(...paths: string[]) {
    const { plans, faults } = await gatherPlacedPlans(
      paths.map((path) => join(root, path)),
      { parallel: 1 },
    );
    const homes = plans.map(({ path, unit, directory }) => [relative(root, path), relative(root, unit ?? directory)]);
    return { homes: Object.fromEntries(homes), faults: faults.map((fault) => fault.replaceAll(`${root}/`, "")) };
  }
  return { root, write, gather };
}

test("plans are found by content, once each, and what only resembles one is left alone", async () => {
  const saved = plan("a");
  const { gather } = checkout({
    ...initialised("a", "a"),
    "a/whatever.dat": saved,
    "copies/of-it": saved,
    "a/tfplan.json": "{}",
    "a/plan": "#!/bin/sh",
    "a/lambda.zip": zipSync({ "index.js": strToU8("") }),
    "a/.terraform/modules/m/tfplan": plan("m"),
    ".git/tfplan": plan("g"),
  });
  expect(await gather(".", "a/whatever.dat")).toEqual({ homes: { "a/whatever.dat": "a" }, faults: [] });
});

test("a damaged or empty plan is named, whether its name, its start or its neighbours give it away", async () => {
  const { gather } = checkout({
    ...initialised("a", "a"),
    "a/saved": plan("a"),
    "b/tfplan": "",
    "c/cut.dat": plan("c").subarray(0, 60),
    "d/saved": "garbage",
    "e/plan.out": "",
    "none/.keep": "",
  });
  const { homes, faults } = await gather(".", "none", "absent");
  expect(homes).toEqual({ "a/saved": "a" });
  const named = faults.map((fault) => fault.split(":")[0]);
  expect(named).toEqual(["b/tfplan", "c/cut.dat", "d/saved", "e/plan.out", "none", "absent"]);
});

test("in an output folder, the backend tells roots with the same files apart, and else the path does", async () => {
  const { gather } = checkout(
    {
      ...initialised("dev", "dev", "# same"),
      ...initialised("prod", "prod", "# same"),
      "eu/db/main.tf": "# db",
      "us/db/main.tf": "# db",
      "out/1": plan("prod", "# same"),
      "out/2": plan("dev", "# same"),
      "out/us-db.tfplan": plan("us", "# db"),
      "out/either": plan("either", "# db"),
      "out/stray": plan("stray"),
    },
    "out",
  );
  expect(await gather("out")).toEqual({
    homes: { "out/1": "prod", "out/2": "dev", "out/us-db.tfplan": "us/db" },
    faults: [expect.stringMatching(/^out\/either: It could be from/), expect.stringMatching(/^out\/stray: No folder/)],
  });
});

test("a lone file is the current directory's, even if the configuration has been edited since", async () => {
  const { root } = checkout({ "a/main.tf": "# edited", "out/tfplan": plan("a") }, "a");
  expect(await placeLoneFile(join(root, "out/tfplan"), { parallel: 1 })).toMatchObject({ directory: join(root, "a") });
});

test("Terragrunt's units are found from either layout, with no cache, and with a download folder", async () => {
  const units = ["dev/db", "prod/db", "prod/web", "prod/dns"];
  const { root, write, gather } = checkout({
    ...Object.fromEntries(units.map((unit) => [`live/${unit}/terragrunt.hcl`, ""])),
    "modules/db/main.tf": "# shared",
    ...cached("live/dev/db/.terragrunt-cache/x/y", "dev"),
    "plans/dev/db/tfplan.tfplan": plan("dev", "# shared"),
    "plans/prod/db/tfplan.tfplan": plan("prod", "# shared"),
    ...cached("live/prod/web/.terragrunt-cache/x/y/modules/db", "web"),
    "live/prod/web/.terragrunt-cache/x/y/modules/db/tfplan": plan("web", "# shared"),
    "live/prod/web/.terragrunt-cache/x/y/plans/dev/db/tfplan.tfplan": plan("dev", "# an old copy"),
  });
  const download = `downloads/${createHash("sha1").update(join(root, "live/prod/dns")).digest("base64url")}/y`;
  write({ ...cached(download, "dns"), [`${download}/tfplan`]: plan("dns", "# shared") });
  const { homes, faults } = await gather(".");
  expect([Object.values(homes), faults]).toEqual([
    ["live/prod/dns", "live/prod/web", "live/dev/db", "live/prod/db"],
    [],
  ]);
});

test("neither of two plans for one app is taken, nor the plan of a unit that is gone", async () => {
  const { gather } = checkout({
    "db/terragrunt.hcl": "",
    ...cached("db/.terragrunt-cache/x/y", "db"),
    "db/.terragrunt-cache/x/y/tfplan": plan("db", "# shared", 1),
    "plans/db/tfplan.tfplan": plan("db", "# shared", 2),
    ...cached("gone/.terragrunt-cache/x/y", "gone"),
    "gone/.terragrunt-cache/x/y/tfplan": plan("gone", "# shared"),
  });
  expect(await gather(".")).toEqual({
    homes: {},
    faults: [
      expect.stringMatching(/^gone.*a unit that is not there/),
      expect.stringMatching(/^db.*another plan here, plans\/db/),
      expect.stringMatching(/^plans.*another plan here, db/),
    ],
  });
});
