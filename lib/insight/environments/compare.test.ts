import { expect, test } from "vitest";
import { openDiff } from "@/lib/core/diff-view";
import { parseAddress } from "@/lib/core/terraform/address";
import type { Instance } from "@/lib/core/terraform/model";
import type { Value } from "@/lib/core/terraform/value";
import { compareEnvironments } from "./compare";

function side(workspace: string, resources: Record<string, Value>, name = "shop") {
  const instances = Object.entries(resources).map(
    ([address, attributes]): Instance => ({
      ...parseAddress(address)!,
      address,
      attributes,
      id: address,
      provider: "",
      marks: [],
      dependencies: [],
    }),
  );
  return { name, workspace, qualifier: null, instances, outputs: [] };
}

function shown(dev: Record<string, Value>, prod: Record<string, Value>) {
  return compareEnvironments(side("dev", dev), side("prod", prod)).changes.flatMap(({ action, address, attributes }) =>
    action === "update" ? attributes.filter((row) => !row.noise).map((row) => row.label) : `${action} ${address}`,
  );
}

test("resources line up under other module prefixes, keys and names of their environment", () => {
  const dev = {
    "module.a.module.web.x.y": { n: 1 },
    "module.a.module.db.x.y": { n: 2 },
    'x.z["dev"]': { n: 3 },
    "x.one": { n: 4 },
  };
  const prod = {
    "module.web.x.y": { n: 1 },
    "module.db.x.y": { n: 2 },
    'module.b.x.z["prod"]': { n: 3 },
    "x.one[0]": { n: 5 },
  };
  expect(shown(dev, prod)).toEqual(["n"]);
});

test("where two counterparts would fit, neither is taken", () => {
  expect(shown({ "module.a.x.y": {}, "module.b.x.y": {} }, { "module.c.x.y": {} })).toEqual([
    "delete module.a.x.y",
    "delete module.b.x.y",
    "create module.c.x.y",
  ]);
});

test.each<[string, Value, Value]>([
  ["name", "ShopDevRole", "ShopProductionRole"],
  [
    "subnets",
    ["subnet-0123456789abcdef0", "subnet-0123456789abcdef1"],
    ["subnet-fedcba9876543210a", "subnet-fedcba9876543210b"],
  ],
  ["tags", { "cluster/dev": "owned" }, { "cluster/prod": "owned" }],
  ["private_ip", "10.0.0.4", "10.1.0.9"],
  ["script", "echo dev > /dev/null", "echo prod > /dev/null"],
])("an expected difference in %s is folded", (name, dev, prod) => {
  expect(shown({ "x.y": { [name]: dev } }, { "x.y": { [name]: prod } })).toEqual([]);
});

test.each<[string, Value, Value]>([
  ["ami", "ami-0123456789abcdef0", "ami-0123456789abcdef1"],
  ["database", "prod-db", "dev-db"],
  ["kind", "device", "prodice"],
  ["role", "arn:aws:iam::1:role/dev-reader", "arn:aws:iam::1:role/prod-admin"],
  ["cidr", "10.0.0.0/8", "0.0.0.0/0"],
  ["public_ip", "192.0.2.1", ""],
  ["kms_key_id", null, "0123456789abcdef"],
  ["tags", { id: "one" }, { id: "two" }],
  ["image", "shop:main-1a2b3c4d", "shop:main-5e6f7a8b"],
])("a real difference in %s is shown", (name, dev, prod) => {
  expect(shown({ "x.y": { [name]: dev } }, { "x.y": { [name]: prod } })).toHaveLength(1);
});

test("a reference is folded only when it leads to the counterpart", () => {
  const id = (digit: number) => `sg-${String(digit).repeat(17)}`;
  const estate = (open: number, closed: number, used: number) => ({
    "sg.open": { id: id(open) },
    "sg.closed": { id: id(closed) },
    "x.y": { group: id(used) },
  });
  expect(shown(estate(1, 2, 2), estate(3, 4, 4))).toEqual([]);
  expect(shown(estate(1, 2, 2), estate(3, 4, 3))).toEqual(["group"]);
});

test.each(["aws_iam_role.own", "data.aws_caller_identity.own"])("only the account of %s is set aside", (own) => {
  const trusting = (account: number, trusted: number) => ({
    [own]: { arn: `arn:aws:iam::${String(account).repeat(12)}:role/own` },
    "x.y": { principal: `arn:aws:iam::${String(trusted).repeat(12)}:root` },
  });
  expect(shown(trusting(1, 1), trusting(2, 2))).toEqual([]);
  expect(shown(trusting(1, 1), trusting(2, 9))).toEqual(["principal"]);
  expect(shown(trusting(1, 1), trusting(1, 9))).toEqual(["principal"]);
});

test("an ARN that the configuration chose is shown", () => {
  const target = (name: string) => ({ "aws_cloudwatch_event_target.t": { arn: `arn:aws:lambda:::function:${name}` } });
  expect(shown(target("report-dev"), target("report-prod"))).toEqual([]);
  expect(shown(target("report-dev"), target("purge-prod"))).toEqual(["arn"]);
});

test("the order of a set is no difference, and that of a true list is one", () => {
  const both = (items) => ({ "aws_lb.a": { subnets: items }, "aws_vpc_dhcp_options.a": { ntp_servers: items } });
  expect(shown(both(["one", "two"]), both(["two", "one"]))).toEqual(["ntp_servers"]);
});

function shownBetween(names: string[], attribute: string, values: Value[]) {
  const [a, b] = names.map((name, at) => side("default", { "x.y": { [attribute]: values[at]! } }, name));
  return compareEnvironments(a!, b!).summary.different === 1;
}

test.each<[string, string, string, Value, Value]>([
  ["eu-west-1/shop", "us-east-1/shop", "region", "eu-west-1", "us-east-1"],
  ["eu-west-1/shop", "us-east-1/shop", "endpoint", "sqs.eu-west-1.amazonaws.com", "sqs.us-east-1.amazonaws.com"],
  ["shop-east", "shop-west", "topic_arn", "arn:aws:sns:us-east-1:1:t", "arn:aws:sns:us-west-1:1:t"],
  ["shop-westeurope", "shop-eastus", "name", "westeurope", "eastus"],
  ["shop-fsn1", "shop-hel1", "location", "fsn1", "hel1"],
  ["shop-small", "shop-large", "instance_type", "t3.small", "t3.large"],
  ["site-private", "site-public", "access", "private", "public"],
  ["net-100", "net-200", "address", "10.100.0.1", "10.200.0.1"],
  ["shop-dev", "shop-prod", "image", "shop:dev", "shop:prod"],
])("between %s and %s, a word of the key does not hide %s", (a, b, attribute, ...values) => {
  expect(shownBetween([a, b], attribute, values)).toBe(true);
});

test("any word of the key is still set aside in a name, beside a region that both share", () => {
  expect(shownBetween(["acme", "globex"], "bucket", ["acme-eu-west-1", "globex-eu-west-1"])).toBe(false);
  expect(shownBetween(["eu-west-1/dev", "us-east-1/prod"], "script", ["run dev", "run prod"])).toBe(false);
});

test("resources line up across the regions in their keys", () => {
  const [a, b] = ["eu-west-1", "us-east-1"].map((region) => side("default", { [`x.y["${region}"]`]: {} }, region));
  expect(compareEnvironments(a!, b!).summary).toMatchObject({ onlyInA: 0, alike: 1 });
});

test.each<[string, (value: string) => Value]>([
  ["x.y", (model_id) => ({ model_id })],
  ["x.y", (build_id) => ({ environment: [{ variables: { build_id } }] })],
  ["x.y", (dataset_id) => ({ input: { dataset_id } })],
  ["x.y", (id) => ({ metadata: { id } })],
  ["x.y", (digest) => ({ build_id: { $: "secret", reason: "marked", digest } })],
  ["random_id.y", (id) => ({ keepers: { id } })],
  ["aws_s3_object.y", (etag) => ({ etag })],
])("an id that someone chose is shown, however generated it looks (%s, case %#)", (address, holding) => {
  expect(shown({ [address]: holding("a1b2c3d4e5f6") }, { [address]: holding("f6e5d4c3b2a1") })).toHaveLength(1);
});

test("the filter counts and lists as different just what the headline does", () => {
  const estate = (name: string, size: number) => side(name, { "x.alike": { name }, "x.other": { name, size } });
  const diff = compareEnvironments(estate("dev", 1), estate("prod", 2));
  const { facets, listing } = openDiff(diff, new URLSearchParams({ action: "update" }));
  expect([diff.summary.different, facets.actions]).toEqual([1, [{ value: "update", count: 1 }]]);
  expect(listing.outline.map(({ label }) => label)).toEqual(["x.other"]);
});
