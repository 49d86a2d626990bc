import { describe, expect, test } from "vitest";
import { diffValues } from "./values";

const brief = (before, after) => diffValues(before, after).map(({ op, label }) => `${op} ${label}`);

describe("an item is named by what identifies it", () => {
  const rule = (port, cidr = "10.0.0.0/8") => ({
    ...{ from_port: port, to_port: port, protocol: "tcp", description: "", self: false },
    cidr_blocks: [cidr],
  });

  test("a rule by its ports, though another rule has its position or its range", () => {
    expect(brief([rule(22, "0.0.0.0/0"), rule(443)], [rule(443, "0.0.0.0/0")])).toEqual([
      "remove [tcp 22]",
      "change [tcp 443].cidr_blocks[0]",
    ]);
  });

  test("a rule that has a description or a name by its ports too", () => {
    const described = (port, description, cidr?) => ({ ...rule(port, cidr), description });
    const web = described(443, "web");
    expect(brief([web, described(22, "admin")], [described(22, "admin", "0.0.0.0/0"), web])).toEqual([
      "change [tcp 22, description=admin].cidr_blocks[0]",
    ]);
    const azure = (name, port, access) => ({ name, protocol: "Tcp", destination_port_range: port, access });
    const rules = (access) => [azure("web", "443", "Allow"), azure("desk", "3389", access)];
    expect(brief(rules("Deny"), rules("Allow"))).toEqual(["change [Tcp 3389, name=desk].access"]);
  });

  test("the only rule of a list too", () => {
    expect(brief([rule(443)], [rule(443, "0.0.0.0/0")])).toEqual(["change [tcp 443].cidr_blocks[0]"]);
  });

  test("rules on one port by what else sets them apart", () => {
    const [office, vpn] = [rule(22, "192.0.2.0/24"), rule(22, "10.8.0.0/16")];
    expect(brief([office, vpn], [{ ...vpn, self: true }])).toEqual([
      "remove [tcp 22, cidr_blocks=192.0.2.0/24]",
      "change [tcp 22, cidr_blocks=10.8.0.0/16].self",
    ]);
  });

  test("an item without a name by a field that only it has", () => {
    const statement = (Resource, ...Action) => ({ Effect: "Allow", Resource, Action });
    expect(brief([statement("logs", "put"), statement("site", "get")], [statement("site", "get", "list")])).toEqual([
      "remove [Resource=logs]",
      "add [Resource=site].Action[1]",
    ]);
  });

  test("failing that by its position, which two items never share", () => {
    expect(brief([{ a: true }, { b: true, c: true, d: true }], [{ b: true, c: true, d: false }])).toEqual([
      "remove [was 0]",
      "change [0].d",
    ]);
  });

  test("never by what one side masks", () => {
    const hidden = { $: "secret", reason: "marked", digest: "A".repeat(16) };
    const list = (user, size) => [{ user, on: true, up: true, size }, { user: "other" }];
    expect(JSON.stringify(diffValues(list("hunter2", 1), list(hidden, 2)))).not.toContain("hunter2");
  });
});

describe("Kubernetes manifests are matched by kind and name", () => {
  const manifest = (name, port = 80, namespace = "shop") =>
    `# Source: ${name}.yaml\napiVersion: v1\nkind: Service\nmetadata:\n  name: ${name}\n  namespace: ${namespace}\nport: ${port}\n`;
  const [before, after] = [
    [manifest("web"), manifest("legacy")],
    [manifest("search"), manifest("web", 81)],
  ];
  const expected = ["remove [Service/legacy]", "add [Service/search]", "change [Service/web].port"];

  test("as documents of one text, each with its comment", () => {
    expect(brief(before.join("---\n"), after.join("---\n"))).toEqual(expected);
  });

  test("as texts in a list", () => {
    expect(brief(before, after)).toEqual(expected);
  });

  test("with their namespace where a name recurs", () => {
    const both = (port) => [manifest("web", 80, "a"), manifest("web", port, "b")].join("---\n");
    expect(brief(both(80), both(81))).toEqual(["change [Service/b/web].port"]);
  });

  test("a changed comment on a document that stays is not lost", () => {
    const text = before.join("---\n");
    const [row] = diffValues(text, text.replace("web.yaml", "other.yaml").replace("80", "81"));
    expect(row.lines.filter(({ op }) => op === "add")).toHaveLength(2);
  });
});

test.each([
  ["YAML", (tag) => `a: 1\nb: 2\ntag: ${tag}\n`],
  ["JSON", (tag) => JSON.stringify({ replicas: 3, image: "registry/shop", pull: "always", tag })],
  ["base64", (tag) => btoa(`a: 1\nb: 2\ntag: ${tag}\n`)],
])("an edited %s text is found when its list grows or shrinks", (_, text) => {
  expect(brief([text("v1")], ["extra: true\n", text("v2")])).toEqual(["add [0]", "change [1].tag"]);
  expect(brief(["extra: true\n", text("v1")], [text("v2")])).toEqual(["remove [was 0]", "change [0].tag"]);
});
