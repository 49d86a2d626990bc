import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeText } from "./encoded";
import { parseEmbeddedJson, parseExactJson } from "./exact-json";
import { stringifyExact, toPlain, verbatim } from "./shown";

test.each(["9007199254740993", "-12345678901234567890123", "0.10000000000000000001", "1e400", "1e-400"])(
  "%s keeps its digits",
  (digits) => {
    expect(parseExactJson(`{"a":[${digits}],"b":":${digits},"}`)).toEqual({
      a: [{ $: "number", digits }],
      b: `:${digits},`,
    });
  },
);

test("a number keeps its digits whatever ends it", () => {
  for (const digits of ["9007199254740993", "1E+400", "1.5e-400"]) {
    const number = { $: "number", digits };
    const texts = [digits, `${digits}\r\n`, `[${digits},1]`, `[${digits}\t]`, `{"a":${digits}}`];
    expect(texts.map((text) => parseExactJson(text))).toEqual([number, number, [number, 1], [number], { a: number }]);
  }
});

test("numbers that a double holds stay numbers", () => {
  expect(parseExactJson("[1.50000000000000000000, 1e3, 9007199254740991, true]")).toEqual([
    1.5,
    1000,
    9007199254740991,
    true,
  ]);
});

test("no key can pose as a special node or a prototype", () => {
  expect(parseExactJson('{"$":"secret","\\u0024a":1,"__proto__":2,"_\\u005fproto__" :3}')).toEqual({
    $$: "secret",
    $$a: 1,
    $__proto__: 3,
  });
});

test("any JSON reads back unchanged", () => {
  fc.assert(
    fc.property(fc.json(), (text) => {
      expect(JSON.parse(stringifyExact(toPlain(parseExactJson(text))))).toEqual(JSON.parse(text));
    }),
    { seed: 2, numRuns: 500 },
  );
});

test("verbatim JSON is written as it stands", () => {
  const text = '{\n  "a": ["$&", 1e400]\n}';
  expect(stringifyExact({ value: verbatim(text), next: verbatim("0.10") })).toBe(`{"value":${text},"next":0.10}`);
});

test("embedded text that is not JSON, or is too deep, is not parsed", () => {
  for (const text of ["", "{a}", "[1", "012345678901234567890", `${"[".repeat(101)}${"]".repeat(101)}`]) {
    expect(parseEmbeddedJson(text)).toBeUndefined();
  }
});

test("only base64 of text is decoded, and never a bomb", () => {
  expect(decodeText(btoa("#!/bin/sh\necho"))).toEqual({ text: "#!/bin/sh\necho", encoding: "base64" });
  expect(decodeText(gzipSync("é").toString("base64"))).toEqual({ text: "é", encoding: "gzip+base64" });
  expect(decodeText("administrator")).toBeUndefined();
  expect(decodeText(btoa("first part") + btoa("second"))).toBeUndefined();
  expect(decodeText(gzipSync("a".repeat(20e6)).toString("base64"))).toBeUndefined();
});
