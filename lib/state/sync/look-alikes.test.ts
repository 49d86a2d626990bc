import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { patternOf, Samples } from "./look-alikes";
import { narrowPrefixes } from "./narrow-prefixes";

const many = (count: number, name: (n: number) => string) => Array.from({ length: count }, (_, n) => name(n));
const word = (n: number) => [...String(n)].map((digit) => "abcdefghij"[digit]).join("");

test.each([
  ["logs/2026-01-02-03-04-05-E568B2907131C0C0", "logs/2025-12-30-23-59-59-0A1B2C3D4E5F6071"],
  [
    "trail/2026/01/02/1234_CloudTrail_20260102T0304Z_Mu0KsOhtH1ar15ZZ.json.gz",
    "trail/2026/11/22/1234_CloudTrail_20261122T1010Z_aBcDeFgHiJkLmNoP.json.gz",
  ],
  ["up/550e8400-e29b-41d4-a716-446655440000", "up/6ba7b810-9dad-11d1-80b4-00c04fd430c8"],
])("%s is named like %s", (one, other) => expect(patternOf(one)).toBe(patternOf(other)));

test("a sample is taken of each pattern, once, and again as its objects go", () => {
  const samples = new Samples();
  const logs = many(500, (n) => `logs/${n}.log`);
  const { sample, rest } = samples.choose([...logs, "logs/prod.log", "state/7"], []);
  expect([sample.length, ...sample.slice(-2)]).toEqual([102, "logs/prod.log", "state/7"]);
  for (const key of sample) samples.count(key);
  expect(samples.choose(rest, []).sample).toEqual([]);
  samples.count("logs/0.log", -1);
  expect(samples.choose(rest, []).sample).toHaveLength(1);
});

test("keys that are named like an app, or by words as states are, are all looked at", () => {
  expect(
    new Samples().choose(
      many(500, (n) => `tenants/${n}`),
      ["tenants/9000"],
    ).rest,
  ).toEqual([]);
  expect(
    new Samples().choose(
      many(1500, (n) => `env/${word(n)}.json`),
      [],
    ).rest,
  ).toEqual([]);
  expect(
    new Samples().choose(
      many(1500, (n) => `site/${word(n)}.png`),
      [],
    ).rest,
  ).toHaveLength(500);
});

const hex = (n: number) => createHash("sha1").update(String(n)).digest("hex");

test.each<[string, (n: number) => string]>([
  ["prod/ec2", (n) => `prod/${hex(n)}`],
  ["prod/s3.json", (n) => `prod/2026-01-02-${n}.json`],
  ["logs/route53", (n) => `logs/2026-01-02-${n}`],
  ["logs/k8s", (n) => `logs/${n}`],
  ["accounts/202401011234.json", (n) => `accounts/${100000000000 + n}.json`],
  ["env:/pr-9999/terraform", (n) => `env:/pr-${n}/terraform`],
  [`previews/${hex(-1)}`, (n) => `previews/${hex(n)}`],
  ["dns/example.com", (n) => `dns/${word(n)}.com`],
  ["identityandaccessmanagement", hex],
])("%s is looked at, whatever crowd lies beside it", (state, name) => {
  const samples = new Samples();
  for (const key of many(1100, name)) samples.count(key);
  expect(samples.choose([state], []).rest).toEqual([]);
});

test.each<[string, (n: number) => string]>([
  ["access logs", (n) => `2026-01-02-03-04-05-${hex(n).slice(0, 16).toUpperCase()}`],
  ["CloudTrail", (n) => `AWSLogs/1234/CloudTrail/eu-west-1/2026/01/02/1234_20260102T0304Z_${hex(n)}.json.gz`],
  ["partitions", (n) => `events/year=2026/month=01/day=02/part-${n}`],
  ["times", (n) => `events/${1767225600000 + n}.json`],
  ["numbered logs", (n) => `ci-logs/build-${n}.txt`],
  ["archives", (n) => `builds/${hex(n)}.tar.gz`],
])("of %s, only a sample is looked at", (_, name) => {
  expect(new Samples().choose(many(500, name), []).rest).toHaveLength(400);
});

test("the narrow prefixes hold every app and none of a crowd", () => {
  const wanted = ["live/a.tfstate", "live/b.tfstate", "logs/x.tfstate", "😀.tfstate", "logs"];
  expect(
    narrowPrefixes(
      "",
      wanted,
      many(300, (n) => `logs/${n}`),
    ),
  ).toEqual(["li", "logs/x", "😀"]);
});
