import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { compactSchemas } from "@/lib/core/providers/compact";
import { SHIPPED } from "@/lib/core/providers/shipped";
import { entriesIn } from "@/lib/core/providers/table";
import { ACME, schemaDocument } from "@/lib/core/providers/testing";
import { readState } from "@/lib/core/terraform/read";
import { maskState } from "./mask-state";
import { contextWith, HIDDEN, masked, planOf, seen, show } from "./testing";

const declared = SHIPPED.flatMap(({ secrets }) => entriesIn(secrets)).flatMap(([type, modes]) =>
  Object.entries(modes).flatMap(([mode, paths]) =>
    paths.map((path) => ({
      type,
      // No state holds an ephemeral resource or an action, and their paths serve a data source too.
      mode: mode === "managed" ? mode : "data",
      path: path.map((step) => (step === "*" ? "some.entry" : step)),
    })),
  ),
);

/** Every block is a list of one. */
function nested([step, ...rest], value) {
  if (rest.length === 0) return { [step]: value };
  return { [step]: rest[0] === "some.entry" ? nested(rest, value) : [nested(rest, value)] };
}

const flatKey = (path) => path.join(".0.").replace(".0.some.entry", ".some.entry");
const statesOf = (document, context = contextWith()) =>
  maskState(readState(Buffer.from(JSON.stringify(document))), context).state.instances;
const flatState = (resources) => ({
  version: 3,
  modules: [
    {
      path: ["root"],
      resources: Object.fromEntries(
        resources.map(([type, attributes, mode], at) => [
          `${mode === "data" ? "data." : ""}${type}.r${at}`,
          { type, primary: { id: "a", attributes } },
        ]),
      ),
    },
  ],
});

const FILES = {
  "an unmarked state": (cases) =>
    statesOf({
      version: 4,
      resources: cases.map(({ mode, type, path, value }, at) => ({
        ...{ mode, type, name: `r${at}` },
        instances: [{ attributes: nested(path, value) }],
      })),
    }),
  "format 3": (cases) =>
    statesOf(flatState(cases.map(({ mode, type, path, value }) => [type, { [flatKey(path)]: value }, mode]))),
  "an unmarked plan": (cases) =>
    planOf({
      resource_changes: cases.map(({ mode, type, path, value }, at) => ({
        ...{ address: `${mode === "data" ? "data." : ""}${type}.r${at}`, mode, type, name: `r${at}` },
        change: { actions: [mode === "data" ? "read" : "create"], before: null, after: nested(path, value) },
      })),
    }).changes,
};

// A short word is never followed into its copies, so each of those is masked by its own rule alone.
const VALUES = { random: (at) => createHash("sha256").update(`${at}`).digest("base64url"), plain: () => "tulip" };

test.each(Object.keys(FILES).flatMap((file) => Object.keys(VALUES).map((kind) => [file, kind])))(
  "in %s, no attribute that a shipped provider declares sensitive shows a %s value",
  (file, kind) => {
    const cases = declared.map((one, at) => ({ ...one, value: VALUES[kind](at) }));
    const objects = FILES[file](cases);
    expect(objects).toHaveLength(cases.length);
    expect(cases.length).toBeGreaterThan(2000);
    const texts = new Map(objects.map((object) => [object.name, JSON.stringify(object)]));
    expect(cases.filter(({ value }, at) => texts.get(`r${at}`).includes(value))).toEqual([]);
  },
);

test.each([
  ["aws_transfer_server", "host_key"],
  ["azurerm_app_service_certificate", "pfx_blob"],
  ["azurerm_eventhub_namespace", "default_primary_connection_string_alias"],
  ["vault_ldap_auth_backend", "bindpass"],
  ["google_storage_bucket_object", "content"],
  ["random_password", "result"],
  ["local_file", "sensitive_content"],
  ["gitlab_project_variable", "value"],
  ["tfe_variable", "value"],
])("%s hides %s for its type, from any source, and in its data source", (type, attribute) => {
  const providers = ['provider["mirror.example.com/fork/other-beta"].west', `provider.${type.split("_")[0]}`];
  const resources = providers.map((provider, at) => ({
    ...{ mode: at === 0 ? "managed" : "data", type, name: "a", provider },
    instances: [{ attributes: { [attribute]: "tulip", region: "north" } }],
  }));
  const hidden = { [attribute]: expect.objectContaining({ $: "secret", reason: "type" }), region: "north" };
  expect(statesOf({ version: 4, resources }).map(({ attributes }) => attributes)).toEqual([hidden, hidden]);
});

test("a sensitive map keeps its keys, and a block the attributes that are not sensitive", () => {
  const metadata = [{ name: "orders" }];
  expect(show({ metadata, data: { mode: "tulip" } }, { type: "kubernetes_secret_v1" })).toEqual({
    metadata,
    data: { mode: HIDDEN },
  });
  for (const [type, block] of [
    ["helm_release", "set_sensitive"],
    ["azurerm_container_app", "secret"],
  ]) {
    expect(show({ [block]: [{ name: "db-login", value: "tulip" }] }, { type })).toEqual({
      [block]: [{ name: "db-login", value: HIDDEN }],
    });
  }
});

test("the host inside a wholly sensitive block stays readable elsewhere", () => {
  const [, record] = masked([
    {
      type: "azurerm_kubernetes_cluster",
      attributes: { kube_config: [{ host: "orders-cluster", password: "tulip" }] },
    },
    { type: "thing", attributes: { target: "orders-cluster" } },
  ]);
  expect(seen(record.attributes)).toEqual({ target: "orders-cluster" });
});

const withSchemas = (...documents) =>
  contextWith({ rules: { mask: [], exempt: [], schemas: compactSchemas(...documents) } });

test("a team's schema masks its provider's attributes at any depth", () => {
  const gate = (value) => ({
    name: "front",
    motto: value,
    extras: { 7: value },
    doors: { side: { colour: "red", knock: value } },
    rule: [{ name: "a", guard: [{ name: "b", riddle: value }] }],
  });
  expect(show(gate("tulip"), { type: "acme_gate" })).toEqual(gate("tulip"));
  expect(show(gate("tulip"), { type: "acme_gate" }, withSchemas(ACME))).toEqual(gate(HIDDEN));
  const flat = (value) => ({
    "extras.%": "1",
    "extras.7": value,
    "rule.0.guard.8812.riddle": value,
    "rule.0.name": "a",
  });
  const [{ attributes }] = statesOf(flatState([["acme_gate", flat("tulip")]]), withSchemas(ACME));
  expect(seen(attributes)).toMatchObject(flat(HIDDEN));
});

test("a team's schema lifts no shipped mask, whatever it says of the same type", () => {
  const other = {
    nesting_mode: "map",
    block: { attributes: { value: { type: "string" }, note: { type: "string", sensitive: true } } },
  };
  const schema = schemaDocument({ resource_schemas: { helm_release: { block_types: { set_sensitive: other } } } });
  expect(show({ set_sensitive: [{ value: "tulip" }] }, { type: "helm_release" }, withSchemas(schema))).toEqual({
    set_sensitive: [{ value: HIDDEN }],
  });
});

test.each([[[]], [["storage_account_subscription_id"]]])(
  "an id that a provider declares sensitive is masked where it stands, and not in other ids, with the marks %j",
  (marks) => {
    const [subscription, secretId] = ["0a1b2c3d-1111-4222-8333-444455556666", "9f8e7d6c-1111-4222-8333-444455556666"];
    const [policy, , other] = masked([
      {
        type: "azurerm_mssql_server_extended_auditing_policy",
        attributes: { storage_account_subscription_id: subscription },
        marks,
      },
      { type: "vault_approle_auth_backend_role_secret_id", attributes: { secret_id: secretId } },
      {
        type: "z_thing",
        attributes: { id: `/subscriptions/${subscription}/resourceGroups/shop`, script: `login ${secretId}` },
      },
    ]);
    expect(seen(policy.attributes)).toEqual({ storage_account_subscription_id: HIDDEN });
    expect(seen(other.attributes)).toEqual({
      id: `/subscriptions/${subscription}/resourceGroups/shop`,
      script: `login ${HIDDEN}`,
    });
  },
);
