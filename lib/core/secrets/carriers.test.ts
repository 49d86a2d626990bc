import { expect, test } from "vitest";
import { maskState } from "./mask-state";
import { contextWith, filled, seen, stateOf } from "./testing";

const SECRET = "q7Rt2Lm9Xv4Kp1Zs8Wd3";
const shown = (...samples) => seen(maskState(stateOf(samples), contextWith()).state.instances[0].attributes);

test.each([
  "docker login -u ci -p %s registry",
  "az login --service-principal -u ci -p %s",
  "sshpass -p %s ssh host",
  "redis-cli -h cache -a %s ping",
  'echo "%s" | docker login --password-stdin',
  "aws configure set aws_secret_access_key %s",
  'ConvertTo-SecureString "%s" -AsPlainText -Force',
  "port 6379\nrequirepass %s\n",
  "machine git login ci password %s\n",
  "run $".concat("{DB_PASSWORD:-%s}"),
  "define('DB_PASSWORD', '%s');",
  "ENV API_TOKEN %s",
  "spring.datasource.password:%s",
  "secret:\n  %s\nport: 1",
  "args:\n  - --password\n  - %s\n",
  "//registry.example.com/:_authToken=%s",
  "jdbc:oracle:thin:app/%s@db:1521/shop",
  "https://api.telegram.org/bot123456:%s/send",
])("only the secret is masked in %j, and so are its copies", (text) => {
  const attributes = { text, elsewhere: "see %s" };
  expect(shown({ attributes: filled(attributes, SECRET) })).toEqual(filled(attributes, "(sensitive)"));
});

test.each([
  [{ command: ["redis-server", "--requirepass", "%s", "--port", "6379"] }],
  [{ header: [{ header_name: "Authorization", header_value: "%s" }] }],
  [{ connection_string: [{ name: "MainDb", value: "%s" }] }],
  [{ request_headers: { Cookie: "%s" } }],
  [{ app_settings: { ENCRYPTIONKEY: "%s" } }],
  [{ protected_settings: "%s" }, "azurerm_virtual_machine_extension"],
])("a secret is masked by what stands around it in %j", (attributes, type = "thing") => {
  expect(shown({ type, attributes: filled(attributes, SECRET) })).toEqual(filled(attributes, "(sensitive)"));
});

test("the data of a Secret manifest is masked when it is written on one line", () => {
  const attributes = { body: "kind: Secret\nstringData: {a: b}\n" };
  expect(shown({ attributes }).body).toBe("kind: Secret\nstringData: (sensitive)\n");
});

test("Helm's merged copy of marked values is masked, and that of unmarked ones is not", () => {
  const attributes = { values: ["relay: plain-words"], metadata: [{ name: "a", values: '{"relay":"plain-words"}' }] };
  const release = { type: "helm_release", attributes };
  expect(shown({ ...release, marks: ["values"] }).metadata).toEqual([{ name: "a", values: "(sensitive)" }]);
  expect(shown(release)).toEqual(attributes);
});

test("a generated value inside a marked text is followed, and the names beside it are not", () => {
  const text = `relay: ${SECRET}\nimage: bitnami/postgresql-repmgr\n`;
  const attributes = { relay: SECRET, image: "bitnami/postgresql-repmgr" };
  expect(shown({ attributes }, { attributes: { text }, marks: ["text"] })).toEqual({
    ...attributes,
    relay: "(sensitive)",
  });
});

test("a secret is followed into a PowerShell command and past doubled dollar signs", () => {
  const secret = `$${SECRET}$x`;
  const encoded = Buffer.from(`net user ci ${secret}`, "utf16le").toString("base64");
  const attributes = { a: `pwsh -enc ${encoded}`, b: `run ${secret.split("$").join("$$")}` };
  expect(shown({ attributes }, { attributes: { secret }, marks: ["secret"] })).toEqual({
    a: "pwsh -enc (sensitive)",
    b: "run (sensitive)",
  });
});

test.each([
  [{ command: ["app", "--secret", "orders-db", "--password", "--verbose", "--token-file", "Token1"] }],
  [{ script: 'docker login -u ci && docker run -p 8080:80 app\necho "$TOKEN" | docker login --password-stdin' }],
  [{ script: "get('token', 'not-set')\nsecrets:\n  orders-db\n" }],
  [{ api_key_selection_expression: "$request.header.x-api-key", GH_TOKEN: "/ci/GitHub/token" }],
  [{ Parameters: { "TaskToken.$": "$$.Task.Token", "password.$": "$.input.password" } }],
  [{ setting: "@Microsoft.KeyVault(SecretUri=https://shop.vault.azure.net/secrets/db/)" }],
  [{ template: [{ volumes: [{ secret: [{ secret: "tls-bundle" }] }] }] }, "google_cloud_run_v2_service"],
])("what only points at a secret stays readable in %j", (attributes, type = "thing") => {
  expect(shown({ type, attributes })).toEqual(attributes);
});
