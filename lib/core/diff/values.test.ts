import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { secretToken } from "@/lib/core/terraform/value";
import { recheckWhitespace } from "./rows";
import { compareValues, diffValues } from "./values";

const brief = (before, after) =>
  diffValues(before, after).map(({ op, label, only }) => `${only ?? op} ${label}`.trim());
const [A, B] = ["A".repeat(16), "B".repeat(16)];
const secret = (digest) => ({ $: "secret", reason: "marked", digest });
const partial = (text, digest) => ({ $: "partial", text: text.replace("?", secretToken("copy", digest)), digest });
const HIDDEN = { $: "secret", reason: "marked" };

describe("plain values", () => {
  test("absent, null, empty and unknown are all different", () => {
    const values = [undefined, null, "", [], {}, false, 0, { $: "unknown" }];
    for (const a of values) for (const b of values) expect(diffValues(a, b)).toHaveLength(a === b ? 0 : 1);
  });

  test("null to empty is noise, unless it forces a replacement or is a new map key", () => {
    expect(diffValues({ tags: null }, { tags: {} })[0].noise).toBe(true);
    expect(diffValues({ tags: null }, { tags: {} }, { replacePaths: [["tags"]] })[0].noise).toBeUndefined();
    expect(diffValues({ tags: {} }, { tags: { team: "" } })[0].noise).toBeUndefined();
    expect(diffValues({ open: null }, { open: false })[0].noise).toBeUndefined();
  });
});

describe("lists", () => {
  const rule = (port, cidr = "10.0.0.0/8") => ({ from: port, to: port, protocol: `p${port}`, cidr: [cidr] });

  test("an edited item is one edit even when the edit moves it", () => {
    const rows = diffValues([rule(22), rule(80), rule(443)], [rule(443, "0.0.0.0/0"), rule(22), rule(80)]);
    expect(rows).toMatchObject([{ path: [0, "cidr", 0], beforePath: [2, "cidr", 0], after: "0.0.0.0/0" }]);
  });

  test("items with different names are not taken for one another", () => {
    const list = (name) => [
      { name: "keep", value: "1" },
      { name, value: "1" },
    ];
    expect(brief(list("old"), list("new"))).toEqual(["remove [name=old]", "add [name=new]"]);
  });

  test("removals come before the additions that take their place", () => {
    expect(brief(["a", "b", "z"], ["c", "z"])).toEqual(["remove [0]", "remove [1]", "add [0]"]);
  });
});

describe("text", () => {
  test.each([
    ["whitespace", '{"a":1}', '{ "a": 1 }'],
    ["key-order", '{"a":1,"b":2}', '{"b":2,"a":1}'],
    ["formatting", '{"a":"é"}', '{"a":"\\u00e9"}'],
    ["line-endings", "a\nb\n", "a\r\nb\r\n"],
    ["whitespace", "a:\n  b: 1\n", "a:\n    b: 1\n"],
    ["change", "rm /tmp/x", "rm / tmp/x"],
    ["whitespace a", '{"a":"x y"}', '{"a":"x  y"}'],
  ])("%s: %j to %j", (label, before, after) => expect(brief(before, after)).toEqual([label]));

  test.each([
    ["Python", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n"],
    ["Python that parses as YAML", "try:\n  if a\n    b()\n  c()\n", "try:\n  if a\n    b()\n    c()\n"],
    ["YAML with an anchor", "a: &x\n  b: 1\n  c: 2\n", "a: &x\n  b: 1\nc: 2\n"],
    ["a script inside YAML", "run: |\n  if a:\n    b()\n    c()\n", "run: |\n  if a:\n    b()\n  c()\n"],
    ["a Makefile", "all: a\n\tcc a\n", "all: a\n cc a\n"],
    ["the first line of a script", "#!/bin/sh\nrun\n", "\n#!/bin/sh\nrun\n"],
    ["a continued line", "rm a \\\nb\n", "rm a \\ \nb\n"],
    ["quoted text", 'cut -d "  " x', 'cut -d " " x'],
    ["a heredoc", "cat <<E\na\nE\nrun\n", "cat <<E\na\nE \nrun\n"],
  ])("whitespace that alters %s is an ordinary change", (_, before, after) => {
    const rows = diffValues(before, after);
    expect(rows.map(({ op, only }) => only ?? op)).toEqual(["change"]);
    const stored = rows.map((row) => ({ ...row, only: "whitespace" as const }));
    recheckWhitespace(stored);
    expect(stored).toEqual(rows);
  });

  test("a stored row that is only whitespace stays so", () => {
    const rows = diffValues(["a  b", '{"a":1}', "a:\n  b: 1\n"], ["a b", '{ "a": 1 }', "a:\n    b: 1\n"]);
    recheckWhitespace(rows);
    expect(rows.map(({ only }) => only)).toEqual(["whitespace", "whitespace", "whitespace"]);
  });

  test("spaces between words and at the ends of lines are only whitespace", () => {
    expect(brief("if a:\n  b  = 1 \n", "if a:\n  b = 1\n\n")).toEqual(["whitespace"]);
  });

  const file = (limit) => `${"option = on\n".repeat(9)}limit = ${limit}\n`;
  const changedLines = ([row]) =>
    row.lines.filter(({ op }) => op !== "same").map(({ spans }) => spans.map(({ text }) => text).join(""));

  test.each([
    ["a data: URL", (text) => `data:,${encodeURIComponent(text)}`],
    ["a gzipped data: URL", (text) => `data:;base64,${gzipSync(text).toString("base64")}`],
    ["a script", (text) => `#!/bin/sh\necho ${btoa(text)} | base64 -d > /etc/app\n`],
  ])("a file in %s is compared by its lines", (_, encode) => {
    expect(changedLines(diffValues(encode(file(1)), encode(file(2))))).toEqual(["limit = 1", "limit = 2"]);
  });

  test("a data: URL's new media type is not lost in decoding", () => {
    const rows = diffValues(`data:text/plain;base64,${btoa(file(1))}`, `data:text/html;base64,${btoa(file(1))}`);
    expect(changedLines(rows)).toEqual(["data:text/plain;base64,", "data:text/html;base64,"]);
  });

  test("YAML keeps the digits of its numbers", () => {
    expect(diffValues("a: 1\nv: 1.1\n", "a: 1\nv: 1.10\n")).toMatchObject([{ path: ["v"], after: { digits: "1.10" } }]);
  });

  test.each([
    ["a comment", "#cloud-config\na: 1\n", "# other\na: 2\n"],
    ["a tag", "a: !Ref x\nb: 1\n", "a: !Sub x\nb: 2\n"],
    ["the quotes of an old boolean", "a: no\nb: 1\n", 'a: "no"\nb: 2\n'],
  ])("YAML is compared by line when its structure would miss %s", (_, before, after) => {
    expect(diffValues(before, after)[0].lines.filter(({ op }) => op === "add")).toHaveLength(2);
  });

  test("YAML nested too deeply is compared as text", () => {
    const nested = (leaf) => `a: ${"[".repeat(150)}${leaf}${"]".repeat(150)}\n`;
    expect(diffValues(nested(1), nested(2))).toMatchObject([{ path: [], op: "change" }]);
  });

  test("gzipped base64 is compared by its decoded lines, with word highlights", () => {
    const encode = (text) => gzipSync(text).toString("base64");
    const [row] = diffValues(encode("#!/bin/sh\nrun one\n"), encode("#!/bin/sh\nrun two\n"));
    expect(row.within).toEqual(["base64", "gzip"]);
    expect(row.lines.at(-1)).toEqual({ op: "add", spans: [{ text: "run " }, { text: "two", changed: true }] });
  });

  test("a conversion of line endings neither buries an edit nor goes unsaid", () => {
    const [row] = diffValues("a\nb\nc\n", "a\r\nB\r\nc\r\n");
    expect([row.lines.map(({ op }) => op), row.lineEndingsToo]).toEqual([["same", "remove", "add", "same"], true]);
  });
});

describe("secrets", () => {
  test("digests say whether a secret changed", () => {
    expect(diffValues(secret(A), { ...secret(A), reason: "name" })).toEqual([]);
    expect(diffValues(secret(A), secret(B))).toMatchObject([{ before: HIDDEN, after: HIDDEN, sensitive: true }]);
    expect(diffValues({ ...partial("x ?", A), digest: "other" }, partial("x ?", A))).toHaveLength(1);
  });

  test.each([
    ["a value", { a: ["hunter2"] }, { a: [secret(A)] }],
    ["a whole map", { a: { b: "hunter2" } }, { a: secret(A) }],
    ["a JSON field", { a: '{"b":"hunter2"}' }, { a: partial('{"b":"?"}', A) }],
    ["a line", { a: "start\nlogin hunter2 now\n" }, { a: partial("start\nextra\nlogin ? now\n", A) }],
    [
      "an item's name",
      [{ name: "hunter2", a: 1, b: 2, c: 3 }, { name: "x" }],
      [{ name: secret(A), a: 1, b: 2, c: 4 }, { name: "x" }],
    ],
  ])("a secret on either side hides %s on both, and no digest is shown", (_, plain, masked) => {
    for (const compared of [compareValues(plain, masked), compareValues(masked, plain)]) {
      expect(compared.rows.length).toBeGreaterThan(0);
      expect(JSON.stringify(compared)).not.toMatch(/hunter2|AAAA|⟦/);
    }
  });

  test("the rest of a document stays readable beside its secret", () => {
    const rows = diffValues(partial('{"a":1,"b":"?"}', A), partial('{"a":2,"b":"?"}', B));
    expect(rows).toMatchObject([
      { path: ["a"], after: 2 },
      { path: ["b"], after: { $: "secret" } },
    ]);
  });

  test("a secret used as a key keeps its digest out of paths", () => {
    expect(JSON.stringify(diffValues(partial('{"?":1}', A), partial('{"?":2}', B)))).not.toMatch(/AAAA|BBBB/);
  });
});
