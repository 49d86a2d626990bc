import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { readDocument, readPlan, readState } from "./read";

const STATE = readFileSync("fixtures/plans/odd-keys/after.tfstate", "utf8");
const PLAN = readFileSync("fixtures/plans/basic-crud/plan.json", "utf8");
const read = (text, encoding?) => readDocument(Buffer.from(text, encoding));

describe("text around the JSON", () => {
  const eachLine = (text, prefix) =>
    text
      .trim()
      .split("\n")
      .map((line, at) => prefix(at % 10) + line)
      .join("\n");

  test.each([
    ["Terragrunt's unit", (text) => eachLine(text, () => "[live/prod] ")],
    ["Terragrunt's log", (text) => eachLine(text, (n) => `\x1b[90m10:00:00.00${n}\x1b[0m STDOUT [dns] tofu: `)],
    ["a runner's times", (text) => eachLine(text, (n) => `2026-01-01T10:00:0${n}.0000000Z `)],
    ["lines before and after", (text) => `Acquiring state lock...\nlevel=info msg="go"\n${text}\nReleasing lock\n`],
  ])("%s changes nothing", (_, wrap) => {
    for (const clean of [STATE, PLAN]) expect(read(wrap(clean))).toEqual(read(clean));
  });

  test.each([[`[a] ${PLAN}\n[b] ${PLAN}`], [`${PLAN}\n${PLAN}`], [STATE + STATE]])(
    "a second document is never dropped (%#)",
    (text) => expect(() => read(text)).toThrow("more than one JSON document"),
  );

  test("the remains of a document do not pass for a log", () => {
    expect(() => read(STATE + STATE.slice(-200))).toThrow("damaged");
    expect(() => read(PLAN.slice(PLAN.indexOf('prior_state"')))).toThrow("lost its start");
  });
});

describe("a file that does not parse", () => {
  test("is truncated wherever it is cut", () => {
    const text = '{"format_version":"1.2","a":[true,false,null,-1.5e+3,{},[]],"b":"\\u00e9\\n\\"é"}';
    for (let end = 1; end < text.length; end++) expect(() => read(text.slice(0, end)), `${end}`).toThrow("truncated");
    expect(() => read(`[unit] ${PLAN.slice(0, 900)}`)).toThrow("truncated");
  });

  test.each([
    ["a lost comma", '{\n  "big": 12345678901234567890,\n  "a": 1\n  "b": 2\n}', "line 4, column 3"],
    ["a lost quote", '{"a":"x,"b":1}', "line 1, column 10"],
    ["a lost last quote", '{"a":{"b":"x}}', "line 1, column 11"],
    ["a lost bracket", '{\n  "a": {\n  "b": 1\n}', "line 4, column 1"],
    ["a wrapped line", '{"a":"x\ny"}', "line 1, column 8"],
    ["a bare word, after a wrapper's line", '[command]tofu\n{"a":x}', "line 2, column 6"],
  ])("is damaged by %s, and says where", (_, text, place) => {
    expect(() => read(text)).toThrow(`damaged: it is not valid JSON at ${place}. Make it again`);
    expect(() => read(`\ufeff${text}`, "utf16le")).toThrow(/damaged.*UTF-16.*PowerShell.*OutputEncoding/);
  });

  test("is damaged if it is a whole gzip file with a wrong byte", () => {
    expect(() => readDocument(gzipSync(PLAN).fill(7, 200, 210))).toThrow("gzip file is damaged");
  });
});

test("the advice for a broken file fits its kind", () => {
  const [forState, forPlan] = ["again with `terraform state pull`,", "again with `terraform show -json PLANFILE`,"];
  expect(() => read(STATE.slice(0, 200))).toThrow(forState);
  expect(() => read(PLAN.slice(0, 200))).toThrow(forPlan);
  expect(() => readState(Buffer.from("<html>"))).toThrow(forState);
  expect(() => readPlan(Buffer.from('{"a": 1}'))).toThrow(forPlan);
  expect(() => read("<html>")).toThrow("PLANFILE` or `terraform state pull`");
});
