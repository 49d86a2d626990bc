import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { decrypt, openEnvelope, reencrypt } from "./encryption";
import { readPassphrase } from "./passphrase";
import { readState } from "./read";

const fixture = (name) => readFileSync(new URL(`../../../fixtures/${name}`, import.meta.url));
const text = "CANARY-passphrase-1";
const passphrase = { text, aad: [115, 104, 111, 112, 0, 255] };
const WITH_AAD = fixture("encryption/aad.tfstate");

test("a state with an aad opens, and is sealed again with it", () => {
  expect(readState(WITH_AAD, { passphrase }).instances).toMatchObject([{ address: "terraform_data.site" }]);
  const plain = JSON.stringify({ ...JSON.parse(decrypt(WITH_AAD.toString(), passphrase)), serial: 9 });
  const sealed = Buffer.from(reencrypt(WITH_AAD.toString(), plain, 9, passphrase));
  expect(readState(sealed, { passphrase }).serial).toBe(9);
  expect(() => readState(sealed, { passphrase: text })).toThrow("sealed with an `aad`");
});

test("a state with no aad opens though one is given, and is sealed again without it", () => {
  const envelope = fixture("states/encrypted-opentofu.tfstate").toString();
  const plain = decrypt(envelope, passphrase);
  expect(decrypt(reencrypt(envelope, plain, 1, passphrase), text)).toBe(plain);
});

test.each([
  [text, /passphrase is right, but it was sealed with an `aad`.*STATEHOUSE_AAD/],
  [{ text, aad: [1] }, /passphrase is right, but it was sealed with another `aad`/],
  [{ ...passphrase, text: "wrong" }, /The passphrase does not open it/],
])("what is wrong is told apart, in a state and in a plan: %#", (given, message) => {
  expect(() => readState(WITH_AAD, { passphrase: given })).toThrow(message);
  expect(() => openEnvelope(JSON.parse(fixture("encryption/aad.tfplan")), given)).toThrow(message);
});

test("the right key never opens damaged data", () => {
  const envelope = JSON.parse(WITH_AAD);
  const data = Buffer.from(envelope.encrypted_data, "base64");
  data[100] ^= 1;
  for (const damaged of [data, data.subarray(0, 200), data.subarray(0, 5)]) {
    const document = { ...envelope, encrypted_data: damaged.toString("base64") };
    expect(() => openEnvelope(document, passphrase)).toThrow("damaged");
  }
});

test.each([
  ["kms.tfstate", /state is encrypted \(serial 1.*from the aws_kms key provider.*No passphrase opens it.*state pull/],
  ["fallback.tfstate", /from the aws_kms key provider/],
  ["kms-alias.tfstate", /a key provider other than pbkdf2/],
  ["chained.tfstate", /chained from the aws_kms key provider/],
  ["kms.tfplan", /^This plan file is encrypted.*aws_kms.*cannot run it/],
])("%s names its key provider, and asks for no passphrase", (name, message) => {
  for (const given of [undefined, text]) {
    const open = () => openEnvelope(JSON.parse(fixture(`encryption/${name}`)), given);
    expect(open).toThrow(message);
    expect(open).not.toThrow("STATEHOUSE_PASSPHRASE");
  }
});

test("an aad is read as people copy it, and a source's own goes first", () => {
  const read = (STATEHOUSE_AAD, own) => readPassphrase({ STATEHOUSE_PASSPHRASE: text, STATEHOUSE_AAD }, own);
  for (const given of ["[1, 2]", "1,2", " [\r\n  1,\r\n  2,\r\n]\n"])
    expect(read(given)).toEqual({ text, aad: [1, 2] });
  for (const none of [undefined, "", "[]"]) expect(read(none)).toBe(text);
  for (const bad of ["shop", "[256]", "-1", "1.5"]) expect(() => read(bad)).toThrow(/^STATEHOUSE_AAD: must be a list/);
  expect(read("1", { passphrase: "own", aad: [2] })).toEqual({ text: "own", aad: [2] });
  expect(read("1", { aad: [] })).toBe(text);
});
