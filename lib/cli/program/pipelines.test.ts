import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { hasTools, toolPath } from "@/e2e/harness/tools";
import { pipelines as offered } from "@/lib/admin/first-run/pipelines";
import { createProgram } from "./program";

const docs = readFileSync(new URL("../../../docs/guides/ci.md", import.meta.url), "utf8");
const pipelines = Array.from(docs.matchAll(/```yaml\n([^`]*)```/g), ([, text]) => text!);

test("the documented pipelines are YAML, and no runner in them waits for a person", () => {
  expect(pipelines.length).toBeGreaterThanOrEqual(4);
  for (const pipeline of pipelines) {
    expect(JSON.stringify(parse(pipeline))).toMatch(/sha256sum -c.*node statehouse\.mjs plan submit/);
    expect(pipeline).not.toContain("plan wait");
  }
});

test("the pipelines that a new admin is given to copy are the documented ones", () => {
  expect(offered.map(({ text }) => text)).toEqual(pipelines.slice(0, 3));
});

test("the documented commands use only options that exist", () => {
  const { commands } = createProgram().commands.find((command) => command.name() === "plan")!;
  const used = [...docs.matchAll(/statehouse(?:\.mjs)? plan (\w+)([^`#\n]*)/g)];
  expect(used).not.toEqual([]);
  for (const [, name, rest] of used) {
    const known = commands.find((command) => command.name() === name)!.options.map(({ long }) => long);
    expect(known).toEqual(expect.arrayContaining(rest!.match(/--[a-z-]+/g) ?? []));
  }
});

test.skipIf(!hasTools("actionlint"))("actionlint finds no fault in the GitHub workflows", () => {
  const workflows = pipelines.filter((text) => text.includes("runs-on"));
  expect(workflows.length).toBeGreaterThanOrEqual(2);
  for (const input of workflows) {
    const { status, stdout } = spawnSync(toolPath("actionlint"), ["-"], { input, encoding: "utf8" });
    expect([status, stdout]).toEqual([0, ""]);
  }
});
