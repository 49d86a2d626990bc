import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir } from "@/e2e/harness/tools";
import { readConfigFile } from "./config-file";

test.each(["utf8", "utf16le"])("a config file in %s with a byte order mark is read", (encoding) => {
  const path = join(tempDir(), "statehouse.yaml");
  writeFileSync(path, "\ufeffmasking:\r\n  mask:\r\n    - path: clé\r\n", encoding);
  expect(readConfigFile(path).masking.mask).toEqual([{ resource: "*", path: "clé" }]);
});
