import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { decrypt, reencrypt } from "./encryption";
import { MAX_FILE_BYTES } from "./limits";
import { readDocument, readPlan, readState } from "./read";
import { looksLikeState } from "./sniff";
import { isUnreadable } from "./unreadable";

const fixture = (name) => readFileSync(new URL(`../../../fixtures/${name}`, import.meta.url));
const json = (document) => Buffer.from(JSON.stringify(document));
const expected = JSON.parse(fixture("expected.json").toString());
const passphrase = "CANARY-passphrase-1";
const STATE = fixture("plans/odd-keys/after.tfstate");
const PLAN = fixture("plans/sensitive-variable/plan.json");
const ENCRYPTED = fixture("states/encrypted-opentofu.tfstate");
const POINTER = json({
  version: 3,
  serial: 1,
  lineage: "l",
  backend: { config: { token: "CANARY" } },
  modules: [{ resources: {} }],
});

function refusal(read) {
  try {
    read();
  } catch (error) {
    if (isUnreadable(error)) return error;
    throw error;
  }
  return undefined;
}

test.each(Object.keys(expected.states))("%s has the addresses that the tool lists", (name) => {
  const { tool, addresses } = expected.states[name];
  const read = readState(fixture(name), { passphrase }).instances.map(({ address }) => address);
  if (tool.includes("0.11")) expect(read).toHaveLength(addresses.length);
  else expect(new Set(read)).toEqual(new Set(addresses));
  expect(looksLikeState(fixture(name).subarray(0, 4096))).toBe(true);
});

test.each([
  ["a byte order mark", (text) => Buffer.from(`\ufeff${text}`)],
  ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ["big-endian UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
  ["CRLF", (text) => Buffer.from(text.replaceAll("\n", "\r\n"))],
  ["gzip", (text) => gzipSync(Buffer.from(`\ufeff${text}`, "utf16le"))],
  ["wrapper lines", (text) => Buffer.from(`[command]/bin/terraform show\r\n${text}\n::debug::exitcode: 0\n`)],
  ["a last wrapper line that ends like JSON", (text) => Buffer.from(`${text}\n::debug::stdout: {}\n`)],
])("%s changes nothing", (_form, encode) => {
  for (const clean of [STATE, PLAN]) {
    expect(readDocument(encode(clean.toString()))).toEqual(readDocument(clean));
    expect(looksLikeState(encode(clean.toString()).subarray(0, 4096))).toBe(clean === STATE);
  }
});

test.each([
  ["empty", Buffer.alloc(0)],
  ["binary-plan", fixture("mistakes/binary.tfplan")],
  ["event-stream", fixture("mistakes/plan-event-stream.jsonl")],
  ["text-plan", fixture("plans/basic-crud/plan.txt")],
  ["backend-pointer", POINTER],
  ["truncated", PLAN.subarray(0, 900)],
  ["truncated", gzipSync(PLAN).subarray(0, 300)],
  ["not-json", Buffer.from('{"password": CANARY}')],
  ["not-terraform", json({ version: 4, name: "CANARY" })],
  ["not-terraform", json({ ID: "CANARY", Operation: "OperationTypeApply", Version: "1.5.0" })],
  ["not-terraform", json({ format_version: "1.0", provider_schemas: {} })],
  ["unsupported-version", json({ format_version: "2.0", planned_values: {} })],
  ["malformed", json({ format_version: "1.2", resource_changes: { a: "CANARY" } })],
  ["too-deep", Buffer.from("[".repeat(100_000))],
])("a wrong file is refused as %s, without quoting it", (code, bytes) => {
  const error = refusal(() => readDocument(bytes));
  expect(error?.code).toBe(code);
  expect(error.message).not.toMatch(/CANARY|\n/);
  expect(looksLikeState(bytes.subarray(0, 4096))).toBe(false);
});

test("UTF-16 with no byte order mark is refused, with the cause and the next step", () => {
  const wide = () => Buffer.from(STATE.toString(), "utf16le");
  for (const bytes of [wide(), wide().swap16()]) {
    expect(refusal(() => readDocument(bytes)).message).toMatch(/UTF-16 with no byte order mark.* as UTF-8/);
  }
});

test("a file past the size limit is refused", () => {
  expect(refusal(() => readDocument(new Uint8Array(MAX_FILE_BYTES + 1))).code).toBe("too-large");
});

test("the other kind of file is refused with the command that makes the right one", () => {
  expect(refusal(() => readPlan(STATE)).message).toContain("terraform show -json");
  expect(refusal(() => readPlan(ENCRYPTED)).code).toBe("wrong-kind");
  expect(refusal(() => readState(PLAN)).message).toContain("terraform state pull");
});

test("a newer release, a deposed-only object and a provider on the instance are read", () => {
  const provider = 'module.m.provider["terraform.io/builtin/terraform"].west["k"]';
  const instances = [{ deposed: "00000001", index_key: "", provider, novelty: 1 }];
  const state = {
    version: 4,
    terraform_version: "9.0.0",
    novelty: {},
    resources: [{ type: "t", name: "n", instances }],
  };
  expect(readState(json(state)).instances).toMatchObject([
    { address: 't.n[""]', deposed: "00000001", provider: "terraform.io/builtin/terraform", providerAlias: "west" },
  ]);
});

test("a real object with the keys type and value is not unwrapped", () => {
  const attributes = {
    real: { type: "string", value: "x" },
    wrapped: { value: "x", type: "string" },
    unfit: { value: 1, type: "string" },
  };
  const [instance] = readState(
    json({ version: 4, resources: [{ type: "t", name: "n", instances: [{ attributes }] }] }),
  ).instances;
  expect(instance.attributes).toEqual({ ...attributes, wrapped: "x" });
});

test("a shared cache changes no result, and lets versions share their resources", () => {
  const cache = new Map();
  for (const name of Object.keys(expected.states)) {
    expect(readState(fixture(name), { passphrase, cache })).toEqual(readState(fixture(name), { passphrase }));
  }
  const [older, newer] = ["04", "05"].map((n) => readState(fixture(`estate/shop-prod/states/${n}.tfstate`), { cache }));
  expect(newer.instances.some((instance) => older.instances.includes(instance))).toBe(true);

  const lookalikes = [{}, { mode: "managed", type: "x", name: "a" }, { mode: "managed", type: "x", name: "b" }];
  const resource = (name) => ({ mode: "managed", type: "t", name, instances: [{ attributes: { lookalikes } }] });
  for (const resources of [[resource("a")], ["a", "b", "c"].map(resource)]) {
    expect(readState(json({ version: 4, resources }), { cache })).toEqual(readState(json({ version: 4, resources })));
  }
});

test("damaged bytes are read or refused, and nothing else", () => {
  fc.assert(
    fc.property(
      fc.constantFrom(STATE, PLAN, gzipSync(STATE)),
      fc.nat(),
      fc.nat(40),
      fc.uint8Array(),
      (file, at, cut, noise) => {
        const bytes = Buffer.concat([
          file.subarray(0, at % file.length),
          noise,
          file.subarray((at % file.length) + cut),
        ]);
        expect(refusal(() => readDocument(bytes))?.message ?? "").not.toContain("CANARY");
        expect(refusal(() => readDocument(bytes, { cache: new Map() }))?.code).toBe(
          refusal(() => readDocument(bytes))?.code,
        );
        expect(looksLikeState(bytes)).toBeTypeOf("boolean");
      },
    ),
    { seed: 5, numRuns: 400 },
  );
});

describe("encrypted state", () => {
  test("without the right passphrase it gives its serial and lineage", () => {
    const { serial, lineage } = JSON.parse(ENCRYPTED.toString());
    for (const options of [{}, { passphrase: "wrong" }]) {
      const error = refusal(() => readState(ENCRYPTED, options));
      expect(error).toMatchObject({ code: "encrypted", envelope: { serial, lineage } });
      expect(error.message).toContain(`serial ${serial}, lineage ${lineage}`);
    }
  });

  test("it can be sealed again with a new serial", () => {
    const plaintext = JSON.stringify({ ...JSON.parse(decrypt(ENCRYPTED.toString(), passphrase)), serial: 9 });
    const sealed = reencrypt(ENCRYPTED.toString(), plaintext, 9, passphrase);
    expect(JSON.parse(sealed).serial).toBe(9);
    expect(readState(Buffer.from(sealed), { passphrase })).toMatchObject({ serial: 9, encrypted: true });
  });

  test("a key that would take too long is not derived", () => {
    const slot = json({ salt: "AA==", iterations: 2e9, hash_function: "sha512", key_length: 32 }).toString("base64");
    const envelope = json({ ...JSON.parse(ENCRYPTED.toString()), meta: { slot } });
    expect(refusal(() => readState(envelope, { passphrase })).message).toContain("iterations");
  });
});
