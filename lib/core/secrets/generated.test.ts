import { createHash, hash } from "node:crypto";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { maskState } from "./mask-state";
import { scrubStored } from "./scrub";
import {
  base64,
  contextWith,
  filled,
  HIDDEN,
  knowing,
  lessonsOf,
  masked,
  seen,
  show,
  showFlat,
  stateOf,
} from "./testing";

const LOWER = "abcdefghijklmnopqrstuvwxyz";
const UPPER = LOWER.toUpperCase();
const DIGITS = "0123456789";
const MIXED = "q7Zk2LmX9vB4nR8tW1yC";
const HEX = hash("md5", "one");
const SHA = hash("sha256", "one");

function randomOf(alphabet, length, seed) {
  const bytes = createHash("shake256", { outputLength: length }).update(String(seed)).digest();
  return Array.from(bytes, (byte) => alphabet[byte % alphabet.length]).join("");
}

describe("a random value under a name that says nothing", () => {
  test.each([
    ["mixed case", LOWER + UPPER + DIGITS],
    ["letters", LOWER + UPPER],
    ["lower case and digits", LOWER + DIGITS],
    ["upper case and digits", UPPER + DIGITS],
    ["hex", `${DIGITS}abcdef`],
    ["base64", `${LOWER + UPPER + DIGITS}+/`],
    ["base64url", `${LOWER + UPPER + DIGITS}-_`],
    ["base32", `${UPPER}234567`],
    ["password signs", `${LOWER + UPPER + DIGITS}!@#$%&*()-_=+[]{}<>:?.~`],
    ["hex after a vendor's prefix", `${DIGITS}abcdef`, "abc_"],
  ])("is masked in %s", (_, alphabet, prefix = "") => {
    for (const [length, most] of [
      [16, 16],
      [32, 4],
      [88, 2],
    ]) {
      const values = Array.from({ length: 200 }, (_, seed) => prefix + randomOf(alphabet, length, seed));
      expect(show({ values }).values.filter((value) => value !== HIDDEN).length).toBeLessThanOrEqual(most);
    }
  });

  test.each(["value", "data", "content", "description", "url", "user", "username", "source", "pfx_certificate"])(
    "is masked under %s, as generated",
    (name) => {
      expect(masked([{ attributes: { [name]: HEX } }])[0].attributes[name].reason).toBe("generated");
    },
  );

  test.each([
    "#!/bin/sh\n./activate %s --now",
    "LICENSED_TO=%s\nMODE=fast",
    'export RELAY="%s"',
    "relay:\n  upstream: %s\n  port: 1",
    '{"relay":["%s"]}',
    "https://hooks.example.com/in/%s/send",
    "https://example.com/in?k=%s&page=2",
    "https://%s@example.com/1",
    "<relay>%s</relay>",
    "Host=db;Relay=%s;Port=1",
    "data:,RELAY%3D%s%0A",
  ])("is masked alone inside %j", (text) => {
    for (const value of [MIXED, HEX, `abc_${HEX}`])
      expect(show(filled({ text }, value))).toEqual(filled({ text }, HIDDEN));
  });

  test.each(["RELAY=%s\nA=b", "run '%s' now", "run --relay %s now", "relay: %s\n"])(
    "is masked with its signs in %j",
    (text) => {
      expect(show(filled({ text }, "k#9Zq(2X!m7&Lw@4R?v"))).toEqual(filled({ text }, HIDDEN));
    },
  );

  test("is masked in base64, outputs and flat attributes", () => {
    expect(show({ a: base64(MIXED), b: `put ${base64(`relay ${MIXED} on`)} there` })).toEqual({
      a: HIDDEN,
      b: `put ${HIDDEN} there`,
    });
    expect(JSON.stringify(show({ a: base64(`relay ${HEX} on`) }))).toContain(`relay ${HIDDEN} on`);
    const { outputs } = maskState(
      stateOf([], { relay: { value: MIXED }, zone_id: { value: HEX } }),
      contextWith(),
    ).state;
    expect(outputs.map(({ value }) => seen(value))).toEqual([HIDDEN, HEX]);
    expect(showFlat({ "env.RELAY": MIXED, "zone_ids.0": HEX })).toEqual({ "env.RELAY": HIDDEN, "zone_ids.0": HEX });
  });
});

describe("what is shown harmless stays readable", () => {
  test.each([
    "id",
    "zone_id",
    "clientId",
    "etag",
    "sha256",
    "content_base64sha256",
    "content_md5",
    "source_code_hash",
    "fingerprint",
    "public_key",
    "ca_certificate",
    "commit",
    "GIT_SHA",
    "bucket",
    "name",
  ])("under %s", (name) => {
    const attributes = { [name]: HEX, list: { [name]: [MIXED] }, pair: { name, value: SHA }, env: `${name}=${SHA}` };
    expect(show(attributes)).toEqual(attributes);
  });

  test.each([
    "subnet-0a1b2c3d4e5f67890",
    "AROAJ2UCCR6DPCEXAMPLE",
    "Z0123456789ABCDEFGHIJ",
    "1234abcd-12ab-34cd-56ef-1234567890ab",
    "terraform-20240131120000123400000001",
    "shop-logs-9ba4b95bcdbf3850",
    "stdiagnostics8f3k2j9x",
    "web-7d9f8b6c5d-x2k4p",
    "Shop-ServiceRole1A2B3C4D-1X2Y3Z4W5V6U",
    "AmazonEC2ContainerRegistryReadOnly",
    "AWSLambdaVPCAccessExecutionRole",
    "AmazonS3ReadOnlyAccess",
    "ELBSecurityPolicy-TLS13-1-2-2021-06",
    "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256",
    "ECDHE-RSA-AES128-GCM-SHA256",
    "Standard_NC24ads_A100_v4",
    "ec2:DescribeVpcEndpoints",
    "Microsoft.DBforPostgreSQL/flexibleServers",
    "2024-01-31T12:00:00.000Z",
    "mon:03:00-mon:04:00",
    "db-PLVGE7TPMJNWMQ2HOS4GHEMG3I",
    "!#$%&*()-_=+[]{}<>:?",
    LOWER + DIGITS,
    "^[a-zA-Z0-9_-]{3,16}$",
    "2600:1f18:4a3:6901:b1c2:9d3e:7f4a:1b2c/128",
    `sha256:${SHA}`,
    `registry.example.com/shop/web@sha256:${SHA}`,
    `registry.example.com/shop/web:${hash("sha1", "one")}`,
    `builds/${HEX}.zip`,
    `${HEX}.gr7.eu-west-1.eks.amazonaws.com`,
    `https://${HEX.toUpperCase()}.gr7.eu-west-1.eks.amazonaws.com`,
    `https://oidc.eks.eu-west-1.amazonaws.com/id/${HEX.toUpperCase()}`,
    `https://www.googleapis.com/compute/v1/projects/p/global/firewalls/${HEX}`,
    `arn:aws:ecs:eu-west-1:111122223333:task/shop/${HEX}`,
    `/subscriptions/1/resourceGroups/${MIXED}`,
    `echo "${SHA}  app.tgz" | sha256sum -c`,
    `git checkout ${hash("sha1", "one")}`,
    `ssh_authorized_keys:\n- ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI${MIXED} ops`,
    `trust this:\n-----BEGIN CERTIFICATE-----\n${MIXED.repeat(3)}\n-----END CERTIFICATE-----\n`,
    base64(`-----BEGIN PUBLIC KEY-----\n${MIXED.repeat(3)}\n-----END PUBLIC KEY-----\n`),
  ])("%j", (text) => {
    expect(show({ text, script: `use ${text}` })).toEqual({ text, script: `use ${text}` });
  });

  test("a resource's id and its parts, in any app", () => {
    const attributes = { a: HEX, b: `use ${MIXED} now` };
    const known = knowing([lessonsOf([{ attributes: { id: `zones/${HEX}/records/${MIXED}` } }])], "c3");
    expect(show(attributes, {}, known)).toEqual(attributes);
  });

  test("but not an id that is the resource's own result", () => {
    expect(show({ id: MIXED, result: MIXED })).toEqual({ id: HIDDEN, result: HIDDEN });
    const bytes = Buffer.from(HEX, "hex");
    const spellings = { b64_url: bytes.toString("base64url"), hex: HEX, dec: BigInt(`0x${HEX}`).toString() };
    expect(new Set(Object.values(show({ id: spellings.b64_url, ...spellings })))).toEqual(new Set([HIDDEN]));
  });

  test("a short random suffix, in each of its spellings", () => {
    const suffix = { id: "m6S5W82_OFA", b64_url: "m6S5W82_OFA", hex: "9ba4b95bcdbf3850" };
    expect(show(suffix)).toEqual(suffix);
  });
});

test("a generated word that turns out to be a secret is scrubbed as it would have been masked", () => {
  const places = ["%s", "run %s now", "A=%s\n", '{"a":"b %s"}', "https://example.com/%s/x", "%s\n"];
  const secrets = ["%s", "https://hooks.example.com/in/%s", "pre %s post"];
  fc.assert(
    fc.property(fc.nat(), fc.constantFrom(...places), fc.constantFrom(...secrets), (seed, place, form) => {
      const secret = form.replace("%s", randomOf(LOWER + UPPER + DIGITS, 24, seed));
      const samples = [{ attributes: { text: place.replace("%s", secret) } }];
      const early = maskState(stateOf(samples), contextWith());
      const known = knowing([early.lessons(), lessonsOf([{ attributes: { secret }, marks: ["secret"] }])]);
      const { scrubbed } = scrubStored({ instances: early.state.instances, outputs: [], checks: [] }, known);
      expect(scrubbed.instances).toEqual(masked(samples, known));
    }),
    { seed: 3, numRuns: 150 },
  );
});
