import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { decrypt } from "@/lib/core/terraform/encryption";
import { restore } from "./restore";
import { sealed, stateText } from "./testing";

const text = stateText(3, { a: { id: "é", serial: 3 } });
const raised = stateText(10, { a: { id: "é", serial: 3 } });

test("only the top-level serial changes, wherever it stands and whatever surrounds it", () => {
  const around = (serial: number) =>
    Buffer.concat([
      Buffer.from(
        '{"terraform_version":"serial","outputs":{"serial":{"value":{"serial":1,"n":12345678901234567890.10,"t":"\\"serial\\": 2 }',
      ),
      Buffer.from([0xff]),
      Buffer.from(`"}}},\r\n"resources":[], "serial" :\t${serial} ,"version":4,"lineage":"x"}\r\n`),
    ]);
  expect(restore({ target: around(9), serial: 100 })).toEqual(around(100));
});

test.each([
  ["gzip", gzipSync(text)],
  ["UTF-16", Buffer.from(`\ufeff${text}`, "utf16le")],
  ["a byte order mark", Buffer.from(`\ufeff${text}`)],
  ["a CI wrapper's lines", Buffer.from(`[command]terraform state pull\n${text}::debug::done\n`)],
])("a state stored with %s is written as the plain JSON that Terraform reads", (_, target) => {
  expect(restore({ target, serial: 10 }).toString()).toBe(raised);
});

test.each([
  ["no serial", text.replace('"serial": 3,', "")],
  ["two serials", text.replace('"serial": 3,', '"serial": 3, "Serial": 4,')],
  ["a serial in quotes", text.replace('"serial": 3,', '"serial": "3",')],
  ["the form of show -json", '{"format_version":"1.0","serial":1,"values":{"root_module":{}}}'],
  ["a missing end", text.slice(0, -20)],
])("a state with %s is refused", (_, target) => {
  expect(() => restore({ target: Buffer.from(target), serial: 10 })).toThrow(
    expect.objectContaining({ name: "UnreadableError" }),
  );
});

test("an encrypted state gets the new serial inside and out, and plain text can be sealed with another's key", () => {
  const envelope = Buffer.from(sealed(text, "phrase"));
  for (const input of [{ target: envelope }, { target: Buffer.from(text), envelope }]) {
    const made = restore({ ...input, serial: 10, passphrase: "phrase" }).toString();
    expect(JSON.parse(made).serial).toBe(10);
    expect(decrypt(made, "phrase")).toBe(raised);
  }
});
