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
