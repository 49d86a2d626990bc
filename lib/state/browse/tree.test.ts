import { expect, test } from "vitest";
import { type OutlineEntry, treeRows } from "./tree";

const entry = (module: string, rest: string): OutlineEntry => [module ? `${module}.${rest}` : rest, module.length];
const entries = [
  entry("", "aws_vpc.main"),
  entry('module.a["x.y"].module.b', "aws_instance.web[0]"),
  entry("module.c", "aws_sqs_queue.jobs"),
];
const drawn = (filter: string, closed = "") =>
  treeRows(entries, filter, (module) => module !== closed).map((row) => " ".repeat(row.depth) + row.label);

test("modules nest, even those with no resource of their own or a dot in their key", () => {
  expect(drawn("")).toEqual([
    "aws_vpc.main",
    'module.a["x.y"]',
    " module.b",
    "  aws_instance.web[0]",
    "module.c",
    " aws_sqs_queue.jobs",
  ]);
});

test("a filter keeps the modules above each match, and a closed module hides its contents", () => {
  expect(drawn("JOBS sqs")).toEqual(["module.c", " aws_sqs_queue.jobs"]);
  expect(drawn("web", 'module.a["x.y"]')).toEqual(['module.a["x.y"]']);
});
