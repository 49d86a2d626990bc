import { expect, test } from "vitest";
import { parseAddress } from "@/lib/core/terraform/address";
import type { Instance } from "@/lib/core/terraform/model";
import type { Value } from "@/lib/core/terraform/value";
import { compareEnvironments } from "./compare";

function side(workspace: string, resources: Record<string, Value>) {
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
  return { name: "shop", workspace, qualifier: null, instances, outputs: [] };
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
  ["role", "arn:aws:iam::111111111111:role/shop-dev", "arn:aws:iam::222222222222:role/shop-prod"],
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

test("an ARN that the configuration chose is shown", () => {
  const target = (name: string) => ({ "aws_cloudwatch_event_target.t": { arn: `arn:aws:lambda:::function:${name}` } });
  expect(shown(target("report-dev"), target("report-prod"))).toEqual([]);
  expect(shown(target("report-dev"), target("purge-prod"))).toEqual(["arn"]);
});

test("the order of a set is no difference, and that of a true list is one", () => {
  const both = (items) => ({ "aws_lb.a": { subnets: items }, "aws_vpc_dhcp_options.a": { ntp_servers: items } });
  expect(shown(both(["one", "two"]), both(["two", "one"]))).toEqual(["ntp_servers"]);
});
