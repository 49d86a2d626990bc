import { hash } from "node:crypto";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse as parseYaml } from "yaml";
import { readState } from "@/lib/terraform/read";
import { maskState, maskStatePair } from "./mask-state";
import { remoteDigests, revealRemoteOutputs } from "./remote-outputs";
import { contextWith, hasher, seen, stateOf } from "./testing";

const HIDDEN = "(sensitive)";
const SECRET = 'Zx9<q"r>&w 7/Lm+%é';
const base64 = (text) => Buffer.from(text).toString("base64");
const masked = (samples, context = contextWith()) => maskState(stateOf(samples), context).state.instances;
const show = (attributes, extra = {}, context = contextWith()) =>
  seen(masked([{ attributes, ...extra }], context)[0].attributes);
const copyOf = (text, secret = SECRET) =>
  masked([{ attributes: { text } }, { attributes: { s: secret }, marks: ["s"] }])[0].attributes.text;

describe("marks", () => {
  test("a mark covers everything below it, and passes through a type wrapper", () => {
    const input = { value: { k: "a", open: "b" }, type: ["object", { k: "string", open: "string" }] };
    expect(
      show({ input, output: input, block: [{ a: 1 }] }, { type: "terraform_data", marks: ["input.k", "block"] }),
    ).toEqual({
      input: { k: HIDDEN, open: "b" },
      output: { k: HIDDEN, open: "b" },
      block: HIDDEN,
    });
  });

  test("a mark that cannot be followed covers the deepest node it reaches", () => {
    expect(show({ a: { b: "x" }, c: "y" }, { marks: ["a.gone.deeper"] })).toEqual({ a: HIDDEN, c: "y" });
  });

  test("a path marked in one file of a pair is masked in both", () => {
    const pair = maskStatePair(
      stateOf([{ attributes: { v: "old" } }, { attributes: { same: 1 } }]),
      stateOf([{ attributes: { v: "new" }, marks: ["v"] }, { attributes: { same: 1 } }]),
      contextWith(),
    );
    expect(pair.map(({ instances }) => instances.map(({ attributes }) => attributes.v.reason))).toEqual([
      ["history"],
      ["marked"],
    ]);
  });

  test("a mark on a named list item follows the item, not its position", () => {
    const [a, b] = [
      { name: "A", value: "1" },
      { name: "B", value: "2" },
    ];
    const [, after] = maskStatePair(
      stateOf([{ attributes: { env: [a] }, marks: ["env.0.value"] }]),
      stateOf([{ attributes: { env: [b, a] } }]),
      contextWith(),
    );
    expect(seen(after.instances[0].attributes)).toEqual({ env: [b, { name: "A", value: HIDDEN }] });
  });

  test("a mark on one instance does not hide its siblings in other versions", () => {
    const instances = (marks) => [
      { name: "p", key: "a", attributes: { v: "1" }, marks },
      { name: "p", key: "b", attributes: { v: "2" } },
    ];
    const knowledge = maskState(stateOf(instances(["v"])), contextWith()).lessons.learned;
    expect(masked(instances([]), contextWith({ knowledge })).map((one) => seen(one.attributes.v))).toEqual([
      HIDDEN,
      "2",
    ]);
  });
});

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

describe("copies", () => {
  const goEscaped = (text) => JSON.stringify(text).replace(/[<>&]/g, (c) => `\\u00${c.charCodeAt(0).toString(16)}`);

  test.each([
    ["plain", SECRET],
    ["JSON-escaped", goEscaped(SECRET).slice(1, -1)],
    ["escaped twice", JSON.stringify(goEscaped(SECRET).slice(1, -1)).slice(1, -1)],
    ["URL-encoded", encodeURIComponent(SECRET)],
    ["form-encoded", new URLSearchParams({ v: SECRET }).toString().slice(2)],
    ["XML-escaped", SECRET.replace("&", "&amp;").replace("<", "&lt;")],
    ["hex", Buffer.from(SECRET).toString("hex").toUpperCase()],
    ["base64", base64(SECRET)],
    ["base64 after one byte", base64(`\x01${SECRET}!`)],
    ["base64 after two bytes", base64(`u:${SECRET}`)],
    ["URL-safe base64 after a prefix", `x-${Buffer.from(SECRET).toString("base64url")}`],
    ["URL-encoded base64", encodeURIComponent(base64(`???${SECRET}`))],
    ["gzipped", gzipSync(`run ${SECRET}`).toString("base64")],
    ["hashed", hash("sha256", SECRET)],
  ])("a copy is masked: %s", (_form, copy) => {
    expect(seen(copyOf(`before ${copy} after`))).toBe("before (sensitive) after");
  });

  test("encoded text keeps its other lines", () => {
    const script = `#!/bin/sh\necho ${SECRET}\n`;
    expect(copyOf(base64(script)).encoding).toBe("base64");
    expect(seen(copyOf(gzipSync(script).toString("base64")))).toBe("#!/bin/sh\necho (sensitive)\n");
  });

  test("a secret is found in any surroundings", () => {
    const secrets = fc.string({ minLength: 6, maxLength: 30 }).map((text) => `Q7${text}z!9`);
    const wraps = fc.array(
      fc.constantFrom(JSON.stringify, (text) => JSON.stringify({ a: [text] }), base64),
      { maxLength: 3 },
    );
    fc.assert(
      fc.property(secrets, fc.string(), fc.string(), wraps, (secret, before, after, steps) => {
        const copy = copyOf(
          steps.reduce((text, wrap) => wrap(text), before + secret + after),
          secret,
        );
        expect(["secret", "partial"]).toContain(copy.$);
        expect(JSON.stringify(seen(copy))).not.toContain("z!9");
      }),
      { seed: 3, numRuns: 400 },
    );
  });

  test.each(["prod", "postgres", "eu-west-1", "10.0.0.0/16", "vpc-0123456789abcdef0", "production"])(
    "%s never spreads",
    (value) => {
      expect(copyOf(value, value)).toBe(value);
    },
  );

  test("a secret key gets the same stand-in in addresses, maps and marks", () => {
    const key = "Kq8-secret-key-1";
    const instances = masked([
      { key, attributes: { map: { [key]: { a: 1 } } }, marks: [`map.${key}.a`] },
      { attributes: { password: key } },
    ]);
    const [first] = instances;
    expect(JSON.stringify(instances)).not.toContain(key);
    expect(first.address).toBe(`thing.r0["${first.key}"]`);
    expect(Object.keys(first.attributes.map)).toEqual([first.key]);
    expect(first.marks).toEqual([["map", first.key, "a"]]);
  });

  test("hashes beside even a short secret are masked, and unrelated ones are not", () => {
    const attributes = {
      content: "pin",
      content_md5: "x",
      id: hash("sha1", "pin"),
      source_code_hash: hash("sha1", "zip"),
    };
    expect(show(attributes, { marks: ["content"] })).toEqual({
      ...attributes,
      content: HIDDEN,
      content_md5: HIDDEN,
      id: HIDDEN,
    });
  });

  test("the secrets of skipped and unchanged instances are followed into the others", () => {
    const holder = { attributes: { s: SECRET, note: "only-in-the-holder" }, marks: ["s"] };
    const [before, after] = [stateOf([holder]), stateOf([holder, { attributes: { text: `a ${SECRET}` } }])];
    const { state, ids, lessons } = maskState(after, contextWith(), {
      skip: new Set(maskState(before, contextWith()).ids),
    });
    expect(ids).toHaveLength(2);
    expect(state.instances.map((one) => seen(one.attributes))).toEqual([{ text: "a (sensitive)" }]);
    expect(lessons.readable).not.toContain(hasher.text("only-in-the-holder"));
    expect(maskStatePair(before, after, contextWith())[1].instances).toEqual(state.instances);
  });

  test("an unbroken run of 15 MB is searched", () => {
    expect(copyOf(`${"deadbeef".repeat(2e6)} ${SECRET}`).$).toBe("partial");
  });

  test("huge repetitive strings are masked in bounded time", () => {
    const fillers = [
      "a",
      "A",
      "password=",
      "key=",
      'token:"',
      "://a:",
      '\\"',
      "-----BEGIN PRIVATE KEY-----",
      "token: 'x",
      " ",
      'Zx9<q"r>',
      "%41",
    ];
    for (const filler of fillers) expect(copyOf(`${filler.repeat(100_000 / filler.length)} ${SECRET}`).$).toBeDefined();
  });
});

describe("remote state", () => {
  const consumer = [
    { attributes: { vpc: "shared-name-1", url: "x://Tk9-from-producer" } },
    {
      type: "terraform_remote_state",
      attributes: { config: { bucket: "b", key: "k" }, outputs: { a: "shared-name-1", b: "Tk9-from-producer" } },
    },
  ];

  test("outputs stay masked until their producer shows them, and do not spread", () => {
    const [remote, user] = masked(consumer);
    const [output] = maskState(stateOf([], { a: { value: "shared-name-1" } }), contextWith()).state.outputs;
    expect(seen(user.attributes)).toEqual(consumer[0].attributes);
    expect(remoteDigests(remote.attributes)).toContain(output.digest);
    expect(seen(revealRemoteOutputs(remote.attributes, new Map([[output.digest, output.value]])))).toEqual({
      config: { bucket: "b", key: "k" },
      outputs: { a: "shared-name-1", b: HIDDEN },
    });
  });

  test("an output that its producer marks is followed into its copies", () => {
    const { learned } = maskState(
      stateOf([], { b: { value: "Tk9-from-producer", sensitive: true } }),
      contextWith(),
    ).lessons;
    const [remote, user] = masked(consumer, contextWith({ knowledge: { paths: [], digests: learned.digests } }));
    expect(remote.attributes.outputs.b.reason).toBe("copy");
    expect(seen(user.attributes.url)).toBe("x://(sensitive)");
  });
});

describe("ids and digests", () => {
  test("an id ignores key order and follows content and marks", () => {
    const id = (attributes, marks) => masked([{ attributes, marks }])[0].id;
    expect(id({ a: 1, b: { c: 1, d: 2 } })).toBe(id({ b: { d: 2, c: 1 }, a: 1 }));
    expect(new Set([id({ a: "1" }), id({ a: 1 }), id({ a: "1" }, ["a"]), id({ a: "2" }, ["a"])]).size).toBe(4);
  });

  test("the order of a file's keys does not show", () => {
    expect(Object.keys(show({ b: 1, a: 2 }))).toEqual(["a", "b"]);
  });

  test("different values never share a digest", () => {
    const values = ["1", 1, "true", true, "[", [], {}, [[]], { a: 1 }, { b: 1 }, "\ud800", "\ud801", "\ufffd"];
    const digests = values.map((v) => masked([{ attributes: { v }, marks: ["v"] }])[0].attributes.v.digest);
    expect(new Set(digests).size).toBe(values.length);
    expect(digests[0]).toBe(hasher.text("1"));
  });
});
