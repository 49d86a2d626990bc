import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { readDocument } from "@/lib/core/terraform/read";
import { maskPlan } from "./mask-plan";
import { maskState } from "./mask-state";
import { base64, contextWith, filled, HIDDEN, masked, seen, show, showFlat, stateOf } from "./testing";

const CASES = new URL("../../../fixtures/masking/", import.meta.url);
/** It does not look generated, so only the rule under test can mask it. */
const PLAIN = "open-sesame-now";
const UUID = "3f2b8c1e-9d4a-4e7b-a6c5-0f1e2d3c4b5a";

test.each(readdirSync(CASES))("%s hides and shows what it should", (name) => {
  const folder = new URL(`${name}/`, CASES);
  const { hidden, shown } = JSON.parse(readFileSync(new URL("expect.json", folder), "utf8"));
  const raw = readDocument(
    readFileSync(
      new URL(
        readdirSync(folder).find((file) => file !== "expect.json"),
        folder,
      ),
    ),
  );
  const result = JSON.stringify(
    raw.kind === "plan" ? maskPlan(raw, contextWith()).plan : maskState(raw, contextWith()).state,
  );
  expect(hidden.filter((text) => result.includes(text))).toEqual([]);
  expect(shown.filter((text) => !result.includes(text))).toEqual([]);
});

describe("a neighbour says that a value is secret", () => {
  test.each([
    [{ match: [{ header_name: "X-Api-Key", exact_match: "%s" }] }],
    [{ condition: [{ selector: "X-Shared-Secret", operator: "Equal", match_values: ["%s"] }] }],
    [{ header: [{ name: "X-Origin-Verify", values: ["%s"] }] }],
    [{ rule: { field_to_match: [{ single_header: [{ name: "x-auth-token" }] }], search_string: "%s" } }],
    [{ doc: '{"HttpHeaderName":"Authorization","Values":["%s"]}' }],
    [{ variable: [{ key: "RELAY", sensitive: true, value: "%s" }] }],
    [{ name: "RELAY", is_secret: true, default_value: "%s" }],
    [{ binding: [{ name: "RELAY", type: "secret_text", text: "%s" }] }],
    [{ doc: '[{"name":"RELAY","secured":true,"value":"%s"}]' }],
  ])("in %j", (attributes) => {
    expect(show(filled(attributes, PLAIN))).toEqual(filled(attributes, HIDDEN));
  });

  test("in flat attributes", () => {
    const attributes = {
      "h.1.header_name": "X-Token",
      "h.1.values.7": "%s",
      "v.0.secure": "true",
      "v.0.example": "%s",
    };
    expect(showFlat(filled(attributes, PLAIN))).toEqual(filled(attributes, HIDDEN));
  });

  test.each([
    [{ http_header_name: "X-Tenant", values: [PLAIN] }],
    [{ name: "RELAY", secure: false, value: PLAIN }],
    [{ test: "StringEquals", variable: "aws:RequestTag/token", values: [PLAIN] }],
    [{ encrypted: true, description: PLAIN }],
  ])("but not in %j", (attributes) => {
    expect(show(attributes)).toEqual(attributes);
  });
});

describe("an echo of a marked value is masked", () => {
  test.each([
    [{ manifest: { spec: { size: "%s" } }, object: { spec: { size: "%s" } } }, "manifest.spec.size"],
    [{ tags: { team: "%s" }, tags_all: { team: "%s", tier: "web" } }, "tags.team"],
    [
      { body: { properties: { tier: "%s" } }, output: { result: { tier: "%s", other: "web" } } },
      "body.properties.tier",
    ],
  ])("in %j", (attributes, mark) => {
    expect(show(filled(attributes, "web"), { marks: [mark] })).toEqual(filled(attributes, HIDDEN));
  });

  test.each([
    ["a.b\\.c", "abc", '{"a":{"b.c":%s},"d":"abc"}', '"abc"'],
    ["a[1].pin", "1234", '{"a":[0,{"pin":%s}]}', "1234"],
    ["a", "{x,y}", '{"a":%s}', '["x","y"]'],
  ])("in Helm's values at %s", (name, value, values, echo) => {
    const attributes = {
      set_sensitive: [{ name, value }],
      metadata: [{ name: "r", values: values.replace("%s", echo) }],
    };
    expect(show(attributes).metadata[0].values).toBe(values.replace("%s", `"${HIDDEN}"`));
  });

  test("without the escapes that it was given with", () => {
    const attributes = { given: "plum\\,orchard\\=4471", notes: "use plum,orchard=4471 now" };
    expect(show(attributes, { marks: ["given"] }).notes).toBe(`use ${HIDDEN} now`);
  });
});

describe("a marked bundle", () => {
  const bundle = {
    password: "plum-Orchard-4471",
    secret_id: "Zq81-kkPw-7712",
    userPoolId: "eu-west-1_Ab12Cd34E",
    client_id: "4f9k2m7q1x8z3v6b5n0c2l8j7h",
    project_number: "1000200030004",
    tenant: UUID,
    storageBucket: "shop-482913.appspot.com",
  };

  test.each([[bundle], [{ nested: [bundle] }], [JSON.stringify(bundle)]])(
    "spreads its secrets and not its ids",
    (value) => {
      const attributes = { ids: Object.values(bundle).map((text) => `of ${text}`) };
      const { state } = maskState(stateOf([{ attributes }], { all: { value, sensitive: true } }), contextWith());
      const { ids } = seen(state.instances[0].attributes);
      expect(ids[0]).toBe(`of ${HIDDEN}`);
      expect(ids.slice(2)).toEqual(attributes.ids.slice(2));
    },
  );

  test("spreads every entry of a map of passwords", () => {
    const attributes = { passwords: { app: PLAIN }, text: `of ${PLAIN}` };
    expect(show(attributes, { marks: ["passwords"] }).text).toBe(`of ${HIDDEN}`);
  });

  test("does not spread the ids in an env file", () => {
    const attributes = { env: "CLIENT_ID=q7Zk2LmX9vB4nR8tW1yC\n", client_id: "q7Zk2LmX9vB4nR8tW1yC" };
    expect(show(attributes, { marks: ["env"] })).toEqual({ ...attributes, env: HIDDEN });
  });

  test("spreads an id that its name calls secret", () => {
    expect(show({ bundle, text: `of ${bundle.secret_id}` }, { marks: ["bundle"] }).text).toBe(`of ${HIDDEN}`);
  });
});

test.each([
  ["key", "abc8Q~dE.fGh_1jK-LmN0pQrStUvWxYz.aBcDe"],
  ["key", "Summer!2024#x9"],
  ["auth", "p4$$w0rd.Zk~81"],
  ["auth_string", UUID],
  ["authString", UUID.toUpperCase()],
  ["activation_code", UUID],
  ["license", UUID],
  ["routing_key", UUID],
])("the weak name %s is enough for %s", (name, value) => {
  const [{ attributes }] = masked([
    { attributes: { [name]: value, client_id: "1234abcd-12ab-34cd-56ef-1234567890ab" } },
  ]);
  expect(attributes).toMatchObject({ [name]: { reason: "name" }, client_id: expect.any(String) });
});

test.each([
  "data:text/plain;charset=utf-8,user%3A%20app%0Apassword%3A%20%s%0A",
  "data:,password%3A%20%s",
  "data:application/json,%7B%22token%22%3A%22%s%22%7D",
  "data:,postgres%3A%2F%2Fapp%3A%s%40db",
  "https://example.com/go?next=%2Fin%3Fpassword%3D%s",
  "data:,inner%253Fpassword%253D%s",
])("a secret is found, and followed, in the escaped text %s", (text) => {
  const attributes = { text, elsewhere: "see %s" };
  expect(show(filled(attributes, "plum-Orchard-4471"))).toEqual(filled(attributes, HIDDEN));
});

test("a data URL in base64 that holds a secret is masked", () => {
  expect(show({ source: `data:;base64,${base64(`DB_PASSWORD=${PLAIN}\n`)}` })).toEqual({
    source: `data:;base64,${HIDDEN}`,
  });
});

test.each([
  [{ annotations: { "nginx.ingress.kubernetes.io/auth-secret": "basic-auth" } }],
  [{ text: "annotations:\n  nginx.ingress.kubernetes.io/auth-secret: basic-auth\n" }],
  [{ text: "existingAdminSecret: grafana-admin\ncaSecret: webhook-ca\n" }],
  [{ default_secret: "ingress/wildcard-tls", envFromSecret: "app-env" }],
])("the name of a secret stays readable in %j", (attributes) => {
  expect(show(attributes)).toEqual(attributes);
});

test("an annotation that holds a secret itself is masked", () => {
  const attributes = { "example.com/client-secret": PLAIN, "example.com/auth-secret": "Zq81!kkPw7712" };
  expect(Object.values(show(attributes))).toEqual([HIDDEN, HIDDEN]);
});

describe("a resource that is called a secret", () => {
  test.each([
    ["acme_secret", { name: "a", value: "%s" }],
    ["acme_secret_v2", { stringData: { a: "%s" }, type: "Opaque" }],
    ["acme_secret_version", { payload: "%s", stage: "current" }],
    ["acme_secret", { spec: [{ data: { a: "%s" } }] }],
  ])("has its payload masked in %s", (type, attributes) => {
    expect(show(filled(attributes, PLAIN), { type })).toEqual(filled(attributes, HIDDEN));
  });

  test("has it masked in flat attributes", () => {
    const attributes = { "string_data.%": "1", "string_data.app.conf": "%s" };
    expect(showFlat(filled(attributes, PLAIN), "acme_secret")).toEqual(filled(attributes, HIDDEN));
  });

  test("keeps references and policies readable", () => {
    const references = { data: [{ remote_ref: { key: "shop/db" } }] };
    expect(show(references, { type: "acme_external_secret" })).toEqual(references);
    expect(show({ content: PLAIN }, { type: "acme_secret_policy" })).toEqual({ content: PLAIN });
  });
});
