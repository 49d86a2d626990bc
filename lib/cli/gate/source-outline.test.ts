// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are HCL
import { expect, test } from "vitest";
import { partKey } from "@/lib/core/terraform/outline";
import { providerVersions, sourceOutline } from "./source-outline";

const outline = (text, file = "m-/main.tf") => sourceOutline({ [`tfconfig/${file}`]: Buffer.from(text) });

function differing(a, b, file) {
  const digests = new Map(outline(a, file).map((part) => [partKey(part), part.digest]));
  return outline(b, file)
    .filter((part) => digests.get(partKey(part)) !== part.digest)
    .map(partKey);
}

const resource = (command) => `resource "x" "a" {
  provisioner "local-exec" { command = ${command}
  }
  input = 1
}
resource "x" "b" { input = 2 }`;

test.each([
  ['"a ${join("}", ["\\""])} # b"', '"a ${join("}", ["\\""])} # c"'],
  ['"$${ a"', '"$${  a"'],
  ['<<-E\n  } " #\n  E', '<<-E\n  } " # more\n  E'],
])("%j against %j differs in the provisioner alone", (a, b) => {
  expect(differing(resource(a), resource(b))).toEqual(["x.a provisioner"]);
  expect(outline(resource(a)).map(partKey)).toEqual(["x.a ", "x.a provisioner", "x.a input", "x.b ", "x.b input"]);
});

test("comments and spacing change no part", () => {
  expect(differing(resource('f(1, "a")'), resource('f( /* } */ 1,\r\n "a") # {'))).toEqual([]);
});

test("a part uses only what the configuration declares, in modules and in JSON too", () => {
  const text = `locals { run = "go \${var.how} db.example.com" }\nvariable "how" { default = 1 }\n${resource("local.run")}`;
  const uses = Object.fromEntries(outline(text, "m-a.b/main.tf").map((part) => [partKey(part), part.uses]));
  expect(uses).toMatchObject({
    "module.a.module.b.x.a provisioner": ["module.a.module.b.local.run "],
    "module.a.module.b.local.run ": ["module.a.module.b.var.how default"],
  });
  const json = (input) => JSON.stringify({ resource: { x: { a: { input, other: 1 } } } });
  expect(differing(json(1), json(2), "m-/main.tf.json")).toEqual(["x.a input"]);
});

test("the lock file gives each provider's version", () => {
  const lockFile = '# Header\nprovider "example.com/a/b" {\n  version = "1.2.3"\n  hashes = [\n    "h1:x=",\n  ]\n}\n';
  expect(providerVersions(Buffer.from(lockFile))).toEqual({ "example.com/a/b": "1.2.3" });
  expect(providerVersions(undefined)).toEqual({});
});
