import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir } from "@/e2e/harness/tools";
import { compactSchemas } from "@/lib/core/providers/compact";
import { ACME } from "@/lib/core/providers/testing";
import { readConfigFile } from "./config-file";

test.each(["utf8", "utf16le"])("a config file in %s with a byte order mark is read", (encoding) => {
  const path = join(tempDir(), "statehouse.yaml");
  writeFileSync(path, "\ufeffmasking:\r\n  mask:\r\n    - path: clé\r\n", encoding);
  expect(readConfigFile(path).masking.mask).toEqual([{ resource: "*", path: "clé" }]);
});

function withSchemaFile(text) {
  const folder = tempDir();
  if (text !== undefined) writeFileSync(join(folder, "acme.json"), text);
  writeFileSync(join(folder, "statehouse.yaml"), "masking:\n  schemas: [acme.json]\n");
  return () => readConfigFile(join(folder, "statehouse.yaml")).masking;
}

test("a schema file is found beside the config file, and arrives compacted", () => {
  expect(withSchemaFile(JSON.stringify(ACME))()).toEqual({ mask: [], exempt: [], schemas: compactSchemas(ACME) });
});

test.each([
  [undefined, /masking\.schemas names .*acme\.json, which cannot be read \(ENOENT\)/],
  ["password = tulip", /acme\.json, which is not JSON\. Make it with `terraform providers schema -json`\.$/],
  ['{"version": 4}', /acme\.json, which is not a provider schema: it has no "provider_schemas"/],
])("a schema file that holds %s is refused", (text, message) => {
  expect(withSchemaFile(text)).toThrow(message);
});

function withRule(fields) {
  const path = join(tempDir(), "statehouse.yaml");
  const rule = {
    rule: "big",
    severity: "high",
    types: "box",
    paths: "size",
    becomes: ["huge"],
    risk: "Costly.",
    ...fields,
  };
  writeFileSync(path, JSON.stringify({ findings: { rules: [rule] } }));
  return () => readConfigFile(path).findings.rules;
}

test("a team's rule takes lists, flags and numbers as YAML gives them", () => {
  const rules = withRule({
    types: ["a_*", "b"],
    paths: 'tags["x.y"]  size',
    becomes: undefined,
    loses: [true, 3, "Gold"],
  })();
  expect(rules).toMatchObject([{ types: "a_* b", paths: 'tags["x.y"] size', loses: ["true", "3", "gold"] }]);
});

test.each([
  [{ severity: "critical" }, "findings.rules.0.severity: must be high, medium or low"],
  [{ risk: undefined }, "findings.rules.0.risk: is missing"],
  [{ rule: "Big one" }, "findings.rules.0.rule: must be a name"],
  [{ types: "a, b" }, "findings.rules.0.types: must be resource types"],
  [{ types: [] }, "findings.rules.0.types: must be resource types"],
  [{ paths: "disk[0].size" }, "findings.rules.0.paths: must be dotted paths with no list positions"],
  [{ paths: "disk.0.size" }, "findings.rules.0.paths: must be dotted paths with no list positions"],
  [{ becomes: [] }, "findings.rules.0.becomes: must be a value or a list"],
  [{ loses: ["a"] }, "findings.rules.0: needs exactly one of `becomes` and `loses`"],
  [{ path: "size" }, 'findings.rules.0: has no field named "path"'],
])("a rule with %j is refused", (fields, message) => expect(withRule(fields)).toThrow(message));

function rulesIn(text) {
  const path = join(tempDir(), "statehouse.yaml");
  writeFileSync(path, `findings:\n  rules:\n${text}`);
  return () => readConfigFile(path).findings.rules;
}

test("rules are read as people type them", () => {
  const rule = (rest) => `  - rule: a\n    severity: low\n    types: box\n    risk: Why.\n    ${rest}\n`;
  expect(rulesIn(rule('paths: tags["Cost Centre"]\n    becomes: [15.10, 007]'))()).toMatchObject([
    { paths: 'tags["Cost Centre"]', becomes: ["15.10", "007"] },
  ]);
  expect(rulesIn("  # - rule: a\n")()).toEqual([]);
  expect(rulesIn(rule("paths: size\n    becomes: *.metal"))).toThrow(
    /line 8\. Put a value that starts with \* in quotes/,
  );
});
