import { describe, expect, test } from "vitest";
import { parse as parseYaml } from "yaml";
import { readState } from "@/lib/core/terraform/read";
import { maskState } from "./mask-state";
import { base64, contextWith, HIDDEN, masked, seen, show } from "./testing";

describe("guesses", () => {
  test.each([
    "password",
    "master_password",
    "DB_PASS",
    "dbPassword",
    "client_secret",
    "secret_string",
    "auth_token",
    "X-Api-Key",
    "AWS_SECRET_ACCESS_KEY",
    "private_key_pem",
    "primary_connection_string",
    "tunnel1_preshared_key",
    "kube_config_raw",
    "SECRET_KEY_BASE",
    "TOKEN_GITHUB",
    "PASSWORD_DB",
    "stripe_key",
    "password_wo",
    "token2",
  ])("%s is masked by its name", (name) => {
    expect(show({ [name]: "Vq7-hunter-22x" })).toEqual({ [name]: HIDDEN });
  });

  test("what a reviewer needs stays readable", () => {
    const attributes = {
      hash_key: "OrderId",
      range_key: "created_at",
      kms_key_id: "1234abcd-12ab-34cd-56ef-1234567890ab",
      key_name: "Deploy-2024",
      key: "env/prod/app.tfstate",
      artifact_key: "builds/9f86d081884c7d659a2feaa0c55ad015.zip",
      secret_arn: "arn:aws:secretsmanager:eu-west-1:123456789012:secret:db-AbCdEf",
      secret: "arn:aws:secretsmanager:eu-west-1:123456789012:secret:db-AbCdEf",
      secret_name: "Prod/DB",
      secrets: [{ name: "DB_PASSWORD", valueFrom: "arn:aws:ssm:eu-west-1:123456789012:parameter/db" }],
      secret_key_ref: [{ secret: "db-password", key: "latest" }],
      token_ttl: 3600,
      max_tokens: 100,
      http_tokens: "required",
      access_token: "hours",
      token_url: "https://login.example.com/oauth2/token",
      authorization: "AWS_IAM",
      manage_master_user_password: true,
      minimum_password_length: 14,
      password: "",
      token: null,
      public_key: "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl",
      access_key: "AKIAIOSFODNN7EXAMPLE",
      prompt: 'read -p "Password: " reply\necho "done"',
      description: "Rotates the password: see the runbook",
      url: "https://example.com:8443/users/me@example.com",
      script: 'TOKEN=$(curl -s x)\nlogin --password "$DB_PASSWORD"\nops ALL=(ALL) NOPASSWD: ALL',
      policy: JSON.stringify({
        Action: ["secretsmanager:GetSecretValue"],
        Condition: { StringLike: { "token.actions.githubusercontent.com:sub": "repo:ACME/x9y8z7:*" } },
      }),
    };
    expect(show(attributes)).toEqual(attributes);
  });

  test.each([
    ["postgres://app:s3cr3t@db:5432/shop", "postgres://app:(sensitive)@db:5432/shop"],
    ["redis://:p@ss@cache:6379", "redis://:(sensitive)@cache:6379"],
    [
      "https://x.example.com/f?sv=1&sig=abcDEF0123456789%2Bxyz&se=2",
      "https://x.example.com/f?sv=1&sig=(sensitive)&se=2",
    ],
    ["https://x.example.com/?token=abc123&page=2", "https://x.example.com/?token=(sensitive)&page=2"],
    ["Server=db;User Id=app;Password=hunter2;Encrypt=true", "Server=db;User Id=app;Password=(sensitive);Encrypt=true"],
    [
      "#!/bin/sh\nexport API_TOKEN='a b'\nrun --password hunter2 -v",
      "#!/bin/sh\nexport API_TOKEN='(sensitive)'\nrun --password (sensitive) -v",
    ],
    ['user = "app"\npassword   = "a\\"b"', 'user = "app"\npassword   = "(sensitive)"'],
    [
      "curl -u admin:hunter2 x; mysql -uroot -phunter2 db",
      "curl -u admin:(sensitive) x; mysql -uroot -p(sensitive) db",
    ],
    ["CREATE USER a PASSWORD 'hunter2';", "CREATE USER a PASSWORD '(sensitive)';"],
    ['SECRET="two\nlines"\nDB_PASSWORD=a\'b', 'SECRET="(sensitive)"\nDB_PASSWORD=(sensitive)'],
    [
      "- value: x\n  name: DB_PASSWORD\n- value: y\n- name: A_TOKEN",
      "- value: (sensitive)\n  name: DB_PASSWORD\n- value: y\n- name: A_TOKEN",
    ],
    [
      "secrets:\n  db: x\n  name: n\npasswords:\n- y\nmode: z",
      "secrets:\n  db: (sensitive)\n  name: n\npasswords:\n- (sensitive)\nmode: z",
    ],
    [`{"auth":"${base64("user:pass1")}"}`, '{"auth":"(sensitive)"}'],
    ["<db><password>hunter2</password></db>", "<db><password>(sensitive)</password></db>"],
    ["a\n-----BEGIN RSA PRIVATE KEY-----\nMIIE\n-----END RSA PRIVATE KEY-----\nb", "a\n(sensitive)\nb"],
    [`clone with ghp_${"a1B2".repeat(9)} now`, "clone with (sensitive) now"],
    [
      '{ "user": "app",\n  "password": "a\\"b", "pin": {"password": 12} }',
      '{ "user": "app",\n  "password": "(sensitive)", "pin": {"password": "(sensitive)"} }',
    ],
    [
      '[{"name":"DB_PASSWORD","value":"x"},{"name":"MODE","value":"y"}]',
      '[{"name":"DB_PASSWORD","value":"(sensitive)"},{"name":"MODE","value":"y"}]',
    ],
    ['{"kind":"Secret","data":{"a":"eA=="}}', '{"kind":"Secret","data":{"a":"(sensitive)"}}'],
    ['{"password":"first","password":"second"}', '{"password":"(sensitive)","password":"(sensitive)"}'],
  ])("only the secret part of %j is masked", (text, expected) => {
    expect(show({ text })).toEqual({ text: expected });
  });

  test("masked YAML still parses", () => {
    const text = `db:\n  password: two words # note\n  "token": "q"\n  private_key: |\n    one\n    two\n  host: db\nenv:\n- name: API_KEY\n  value: abc\n- name: MODE\n  value: fast\n`;
    const [{ attributes }] = masked([{ attributes: { text } }]);
    expect(Object.keys(parseYaml(attributes.text.text).db)).toHaveLength(4);
    expect(parseYaml(seen(attributes.text))).toEqual({
      db: { password: HIDDEN, token: HIDDEN, private_key: `${HIDDEN}\n`, host: "db" },
      env: [
        { name: "API_KEY", value: HIDDEN },
        { name: "MODE", value: "fast" },
      ],
    });
  });

  test("the data of a Kubernetes Secret in YAML is masked, and a ConfigMap's is not", () => {
    const manifest = (kind, value) => `kind: ${kind}\ndata:\n  a: ${value}\nmetadata:\n  name: n\n`;
    expect(show({ text: `${manifest("Secret", "eA==")}---\n${manifest("ConfigMap", "x")}` }).text).toBe(
      `${manifest("Secret", HIDDEN)}---\n${manifest("ConfigMap", "x")}`,
    );
  });

  test("secret attributes of known types are masked without marks", () => {
    expect(show({ data: { a: "x" }, path: "p" }, { type: "vault_generic_secret" })).toEqual({
      data: { a: HIDDEN },
      path: "p",
    });
    expect(show({ result: "x" }, { type: "random_string", name: "db_password" })).toEqual({ result: HIDDEN });
    expect(show({ result: "x" }, { type: "random_string", name: "suffix" })).toEqual({ result: "x" });
  });

  test("flat attributes are judged by their dotted keys", () => {
    const attributes = {
      "env.%": "2",
      "env.DB_PASSWORD": "x",
      "env.MODE": "y",
      "set.91.name": "auth.token",
      "set.91.value": "z",
    };
    const modules = [{ path: ["root"], resources: { "a.b": { primary: { attributes } } } }];
    const { state } = maskState(readState(Buffer.from(JSON.stringify({ version: 3, modules }))), contextWith());
    expect(seen(state.instances[0].attributes)).toEqual({
      ...attributes,
      "env.DB_PASSWORD": HIDDEN,
      "set.91.value": HIDDEN,
    });
  });

  test("config rules add paths and lift guesses, but never a mark", () => {
    const rules = {
      mask: [
        { resource: "thing.*", path: "env.vars.PIN" },
        { resource: "*", path: "doc.inner" },
      ],
      exempt: [{ resource: "thing.r0", path: "*token" }],
    };
    const attributes = { env: [{ vars: { PIN: "1", A: "2" } }], doc: '{"inner":1,"b":2}', a_token: "x", b_token: "y" };
    expect(show(attributes, { marks: ["b_token"], key: 3 }, contextWith({ rules }))).toEqual({
      env: [{ vars: { PIN: HIDDEN, A: "2" } }],
      doc: '{"inner":"(sensitive)","b":2}',
      a_token: "x",
      b_token: HIDDEN,
    });
  });
});

describe("a team's rules", () => {
  const [first, second] = ["q7Zk2LmX9vB4nR8tW1yC", "h3Jd8PsK5wQ1xT6bN9mV"];

  test("one with a type reaches no other type", () => {
    const context = contextWith({ rules: { mask: [{ resource: "*", type: "a", path: "pin" }], exempt: [] } });
    expect(show({ pin: "1" }, { type: "a" }, context)).toEqual({ pin: HIDDEN });
    expect(show({ pin: "1" }, { type: "a_b" }, context)).toEqual({ pin: "1" });
  });

  test("notGenerated lifts that guess at and below its path, with its copies, and nothing else", () => {
    const rules = { mask: [], exempt: [], notGenerated: [{ resource: "*", type: "thing", path: "build" }] };
    const build = { a: [first], password: "x", shaped: `ghp_${"a1B2".repeat(9)}`, copy: second };
    const attributes = { build, script: `run ${first}`, s: second, other: "m4Rt7YcE2uH9kL5zA8fG" };
    expect(show(attributes, { marks: ["s"] }, contextWith({ rules }))).toEqual({
      build: { a: [first], password: HIDDEN, shaped: HIDDEN, copy: HIDDEN },
      script: `run ${first}`,
      s: HIDDEN,
      other: HIDDEN,
    });
    expect(show({ build: first }, { type: "other" }, contextWith({ rules }))).toEqual({ build: HIDDEN });
  });
});
