import { existsSync, readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { planFrom, stateDiffFrom } from "@/lib/core/diff/testing";
import { assessPlan } from "@/lib/core/findings/findings";
import { stringifyExact } from "@/lib/core/terraform/shown";
import { diffJson, planJson } from "./json";
import { diffMarkdown, planMarkdown } from "./markdown";
import { diffText, planText } from "./text";

/** Each change, then its rows. */
const OUTLINES = {
  "cross-type-move": ["move"],
  "encoded-file-diff": ["replace", "change id", "change user_data.storage.files[0].contents.source"],
  "id-case-called-replace": ["update", "change id"],
  "indentation-called-whitespace": ["update", "change expression"],
  "multidoc-wrong-pairing": ["update", "remove content[Service/legacy]", "add content[Service/search]"],
  "values-list-grows": ["update", "change metadata", "change values[0].image.tag", "add values[1]"],
  "wrapper-text": ["create", "add id", "add input", "add output"],
};

function reportsOf(name) {
  if (existsSync(`fixtures/diffs/${name}/plan.json`)) {
    const diff = assessPlan(planFrom(`diffs/${name}/plan.json`));
    return { diff, reports: [planText(diff), planMarkdown(diff), stringifyExact(planJson(diff), 2)] };
  }
  const diff = stateDiffFrom(`diffs/${name}/before.tfstate`, `diffs/${name}/after.tfstate`);
  return { diff, reports: [diffText(diff), diffMarkdown(diff), stringifyExact(diffJson(diff), 2)] };
}

test.each(readdirSync("fixtures/diffs"))("%s reads right as text, Markdown and JSON", (name) => {
  const { hidden, shown, counts, refusal } = JSON.parse(readFileSync(`fixtures/diffs/${name}/expect.json`, "utf8"));
  if (refusal) return expect(() => reportsOf(name)).toThrow(/^The file is damaged.* line 1, column \d+\..*PowerShell/);
  const { diff, reports } = reportsOf(name);
  expect(
    diff.changes.flatMap(({ action, attributes }) => [action, ...attributes.map(({ op, label }) => `${op} ${label}`)]),
  ).toEqual(OUTLINES[name]);
  expect(diff.counts).toMatchObject(counts ?? {});
  for (const report of reports) {
    expect(hidden.filter((text) => report.includes(text))).toEqual([]);
    expect(shown.filter((text) => !report.includes(text))).toEqual([]);
  }
});
