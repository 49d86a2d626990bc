import { expect, test } from "vitest";
import { planMarkdown } from "@/lib/core/report/markdown";
import { planText } from "@/lib/core/report/text";
import { assessed, nest } from "./testing";
import { ticksFor, ticksOf } from "./ticks";
import { totalUnjudged } from "./unjudged-words";

test.each([
  ["a type that no rule knows", 1, "acme_widget", { n: 1 }, { n: 2 }],
  ["a type that only a wide pattern fits", 1, "aws_route", { gateway_id: "a" }, { gateway_id: "b" }],
  ["a destroy that is only guessed at", 1, "acme_bucket", { n: 1 }, null],
  ["a masked policy", 1, "aws_iam_policy", { policy: "{}" }, { policy: "[]" }, { after_sensitive: { policy: true } }],
  [
    "an unknown source",
    1,
    "aws_security_group_rule",
    { cidr_blocks: [] },
    {},
    { after_unknown: { cidr_blocks: true } },
  ],
  ["a known type", 0, "aws_security_group_rule", { cidr_blocks: [] }, { cidr_blocks: ["10.0.0.0/8"] }],
  ["what the provider fills in", 0, "aws_s3_bucket", null, { bucket: "b" }, { after_unknown: { policy: true } }],
  ["an attribute that no rule reads", 1, "aws_db_instance", { instance_class: "a" }, { instance_class: "b" }],
  [
    "one beside a read one",
    1,
    "aws_db_instance",
    { port: 1, storage_encrypted: false },
    { port: 2, storage_encrypted: true },
  ],
  [
    "one in a block that a rule enters",
    1,
    "aws_eks_cluster",
    nest("vpc_config.subnet_ids", ["a"]),
    nest("vpc_config.subnet_ids", ["b"]),
  ],
  ["only read ones", 0, "aws_db_instance", { backup_retention_period: 7 }, { backup_retention_period: 14 }],
  ["a change with a finding", 0, "acme_repo", { private: true, n: 1 }, { private: false, n: 2 }],
  ["a new object of a type whose rules need an old one", 1, "google_bigtable_table", null, { name: "t" }],
  ["a manifest of a kind that no rule reads", 1, "kubernetes_manifest", null, { manifest: { kind: "Job" } }],
  ["a chart's upgrade", 1, "helm_release", { version: "1.0.0" }, { version: "2.0.0" }],
  ["tags alone", 0, "acme_widget", { tags: { a: "1" } }, { tags: { a: "2" } }],
  ["a harmless type", 0, "terraform_data", { input: 1 }, { input: 2 }],
])("%s leaves %i unjudged", (_, count, ...change) => expect(assessed(...change).unjudged).toBe(count));

test.each([planText, planMarkdown])("a report says so, and claims nothing for an earlier release", (report) => {
  const diff = assessed("acme_widget", { n: 1 }, { n: 2 });
  expect(report(diff)).toContain("No findings. 1 change not assessed for risk.");
  expect(report({ ...diff, unjudged: undefined })).toMatch(/^(?!.*No findings).*did not count/s);
  expect([totalUnjudged([1, 2]), totalUnjudged([1, null, 2])]).toEqual([3, null]);
});

const high = (address, message = "Lost.", rule = "data-loss") => ({ rule, severity: "high", address, message });
const many = (count, make) => Array.from({ length: count }, (_, n) => make(n));

test("each resource has its own tick, which its instances and apps share", () => {
  const findings = [high("t.a[0]"), high("t.a[1]"), high("t.b"), { ...high("t.c"), severity: "medium" }];
  const ticks = ticksOf([
    { planId: "p", findings },
    { planId: "q", findings: [high("t.a[0]")] },
  ]);
  expect(ticks.map(({ counts }) => counts)).toEqual([{ p: 1 }, { p: 2, q: 1 }]);
  expect(ticksFor(ticks, ["q"])).toMatchObject([{ counts: { q: 1 }, members: [{ planId: "q" }] }]);
});

test("a tick shows a wording that comes after hundreds of another", () => {
  const instances = many(300, (n) => high(`t.a[${n}]`, n % 100 === 99 ? `Odd ${n}.` : "Lost."));
  const others = many(30, (n) => high(`t.r${n}`, `Other ${n}.`));
  const [tick] = ticksOf([{ planId: "p", findings: [...instances, ...others] }]);
  expect(tick.members.map(({ message }) => message)).toContain("Odd 299.");
});

test("a flood is folded, counted in full, and hides no finding of another rule", () => {
  const flood = many(500, (n) => high(`t.r${n}`, `Opens ${n}.`, "open-ingress"));
  const ticks = ticksOf([
    { planId: "p", findings: [...flood, high("t.a"), high("t.b")] },
    { planId: "q", findings: flood.slice(0, 1) },
  ]);
  expect(ticks.map(({ alike, counts }) => [alike, counts])).toEqual([
    [true, { p: 1 }],
    [true, { p: 1 }],
    [false, { p: 500, q: 1 }],
  ]);
  expect(ticksFor(ticks, ["q"])).toHaveLength(1);
});
