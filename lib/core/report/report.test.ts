import { readFileSync } from "node:fs";
import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import Markdown from "react-markdown";
import remarkGfm from "remark-gfm";
import { expect, test } from "vitest";
import { entry, planFrom, planWith, stateDiffFrom } from "@/lib/core/diff/testing";
import { assessPlan } from "@/lib/core/findings/findings";
import { planMarkdown } from "./markdown";
import { diffText, planText } from "./text";

const pending = assessPlan(planFrom("estate/shop-prod/plans/pending-1.plan.json"));

test("the totals and the high findings fill the first screen", () => {
  const screen = planText(pending).split("\n").slice(0, 16).join("\n");
  for (const words of ["1 to add, 3 to change, 1 to destroy", "Replaces this table", "s3:*", "port 8443"])
    expect(screen).toContain(words);
});

test("colour adds nothing but colour", () => {
  const coloured = planText(pending, { color: true });
  expect(coloured).toContain("\x1b[31m");
  expect(
    coloured
      .split("\x1b")
      .map((part, index) => (index > 0 ? part.replace(/^\[[\d;]+m/, "") : part))
      .join(""),
  ).toBe(planText(pending));
});

test("a script shows its changed lines and counts the rest", () => {
  const text = diffText(stateDiffFrom("estate/shop-prod/states/02.tfstate", "estate/shop-prod/states/03.tfstate"));
  expect(text).toMatch(/… 8 unchanged lines\n.*\n.*\n +- WORKERS=2\n/);
});

test("every fixture plan's reports name each address that changes", () => {
  for (const file of Object.keys(JSON.parse(readFileSync("fixtures/expected.json", "utf8")).plans)) {
    const plan = assessPlan(planFrom(file));
    for (const report of [planText(plan), planMarkdown(plan)])
      for (const { address } of plan.changes) expect(report).toContain(address);
  }
});

const AWKWARD =
  "\x1b[2J\x9b\u202e\n```\n# title <img src=x> [link](https://example.com) @team `x` **bold** GH-5 :tada: %v1";
const awkward = assessPlan(
  planWith([entry(`aws_s3_bucket.a["\`<b>"]`, { [AWKWARD]: AWKWARD }, null, { actions: ["delete", AWKWARD] })], {
    variables: { [AWKWARD]: { value: AWKWARD } },
  }),
);

test("users' text cannot drive a terminal", () =>
  expect(planText(awkward).replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Cf}]/u));

test("users' text cannot become markup or a mention", () => {
  const markdown = planMarkdown(awkward, { title: AWKWARD, url: "javascript:void(0)" });
  const html = renderToStaticMarkup(createElement(Markdown, { remarkPlugins: [remarkGfm] }, markdown));
  expect(html).not.toMatch(/<(img|a|h1|b)\b|<strong>bold/);
  expect(html.replace(/<code.*?<\/code>/gs, "")).not.toMatch(/@team|GH-5|:tada:|%v1/);
});

test("a huge plan fits a comment and says what was cut", () => {
  const entries = Array.from({ length: 1500 }, (_, index) =>
    entry(`aws_ebs_volume.v${index}`, { note: "é".repeat(index) }, null),
  );
  const markdown = planMarkdown(assessPlan(planWith(entries)), { url: "https://statehouse.example.com/plans/1" });
  expect(Buffer.byteLength(markdown)).toBeLessThan(60_000);
  expect(markdown).toMatch(/Left out to fit a comment:\*\* \d+ of 1500 under "Changes"/);
  expect(markdown).toContain("(<https://statehouse.example.com/plans/1>)");
});
