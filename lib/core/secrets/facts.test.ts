import { hash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { FactTable } from "./fact-table";
import { factOf } from "./facts";
import { maskState } from "./mask-state";
import { scrubStored } from "./scrub";
import { addGrams, emptySketch, mayHold } from "./sketch";
import { contextWith, HIDDEN, hasher, knowing, lessonsOf, masked, OTHER_APP, show, stateOf } from "./testing";
import { declareSecret, maskTyped } from "./typed";

const marking = (secret: string, name = "s") => lessonsOf([{ attributes: { [name]: secret }, marks: [name] }]);
const sketchOf = ({ grams }) => addGrams(emptySketch(grams.length), grams);

describe("a secret from another file", () => {
  test("is known by hashes alone, and is not met by a sketch that lacks it", () => {
    const stored = lessonsOf(
      Array.from({ length: 200 }, (_, n) => ({ attributes: { note: `host-${n}.example/${n * 7919}` } })),
    );
    const tokens = Array.from({ length: 200 }, (_, n) => `k8s-aws-v1.${hash("sha256", String(n), "base64url")}`);
    const facts = tokens.flatMap((token) => marking(token).facts);
    expect(facts.filter(({ probe }) => mayHold(sketchOf(stored), probe))).toEqual([]);
    expect(JSON.stringify(facts)).not.toContain("k8s-aws");
  });

  test("that an earlier release knew only by its digest is found as a word", () => {
    const secret = "lost-M@adow-5820";
    const known = knowing([{ paths: [], facts: [{ kind: "inherited", digest: hasher.text(secret), related: [] }] }]);
    expect(show({ a: secret, b: `run --with=${secret} now` }, {}, known)).toEqual({
      a: HIDDEN,
      b: "run --with=(sensitive) now",
    });
  });
});

describe("a short or plain password", () => {
  test.each(["Tr0ub4d", "sunflower", "123456789012", "P@ss1!"])("%s is followed as a word of its own", (password) => {
    const attributes = {
      script: `#!/bin/sh\n./setup ${password} --now\n./login root:${password}@db`,
      document: JSON.stringify({ args: [password] }),
      longer: `x${password}x and /opt/${password}/bin arn:aws:iam::${password}:root`,
    };
    expect(show(attributes, {}, knowing([marking(password, "password")], OTHER_APP))).toEqual({
      script: "#!/bin/sh\n./setup (sensitive) --now\n./login root:(sensitive)@db",
      document: '{"args":["(sensitive)"]}',
      longer: attributes.longer,
    });
  });

  test.each(["Tr0ub4d", "sunflower", "p@$$w0r", "a&b!c9", "äöüßx1", "my-pass"])(
    "%s is followed under escapes, whichever is read first",
    (password) => {
      for (const [form, copy] of [
        ["https://h/x?l=%s&z=1", encodeURIComponent(password)],
        ['printf "a\\n%s\\n"', password],
        ["<a>%s</a>", password.replace("&", "&amp;")],
        ['run "%s"', password.replaceAll("$", "\\$")],
        ["./login root:%s", password],
      ] as const) {
        const text = form.replace("%s", () => copy);
        const lessons = marking(password, "password");
        expect(show({ text }, {}, knowing([lessons]))).toEqual({ text: form.replace("%s", HIDDEN) });
        const sketch = sketchOf(lessonsOf([{ attributes: { text } }]));
        expect(lessons.facts.some(({ probe }) => probe && mayHold(sketch, probe))).toBe(true);
      }
    },
  );

  test.each(["Tr0ub4d", "sunflower", "P@ss1!"])("%s is followed among the signs of prose", (password) => {
    const forms = ["**%s**", "Is it %s?", "Use %s!", "_%s_", "“%s”", "(%s).", "%s..."];
    const typed = forms.map((form) => form.replace("%s", password));
    expect(maskTyped(typed, knowing([marking(password, "password")])).texts).toEqual(
      forms.map((form) => form.replace("%s", HIDDEN)),
    );
  });

  test("a short password is masked as a key", () => {
    const [instance] = masked(
      [{ attributes: { tags: { Tr0ub4d: "v" } }, key: "Tr0ub4d" }],
      knowing([marking("Tr0ub4d")]),
    );
    expect(instance?.address).toContain("(sensitive ");
    expect(JSON.stringify(instance)).not.toContain("Tr0ub4d");
  });

  test("a short password that is learned later is scrubbed from an address", () => {
    const early = maskState(stateOf([{ attributes: {}, key: "Zqc0v!x" }]), contextWith());
    const later = marking("Zqc0v!x");
    expect(later.facts.some(({ probe }) => probe && mayHold(sketchOf(early.lessons()), probe))).toBe(true);
    const { scrubbed } = scrubStored({ instances: early.state.instances, outputs: [], checks: [] }, knowing([later]));
    expect(JSON.stringify(scrubbed)).not.toContain("Zqc0v!x");
  });

  test.each(["sunflower", "123456789012", "hunter2", "lic-3fa1c09b", "license-00000017"])(
    "%s in a sensitive output is followed into other apps",
    (value) => {
      const known = knowing([lessonsOf([], { license: { value, type: "string", sensitive: true } })], OTHER_APP);
      expect(show({ script: `activate ${value} --now` }, {}, known)).toEqual({ script: "activate (sensitive) --now" });
    },
  );

  test.each(["admin", "postgres", "subnet-3fa1c09b", "true", "10.0.0.5", "t3.micro"])(
    "%s is never followed",
    (password) => {
      const attributes = { script: `run ${password} now`, alone: password };
      expect(show(attributes, {}, knowing([marking(password, "password")]))).toEqual(attributes);
    },
  );

  test("a marked word under no telling name is followed only in its own app, and a user name not at all", () => {
    const attributes = { script: "run sunflower now", tag: "sunflower" };
    expect(show(attributes, {}, knowing([marking("sunflower", "input")]))).toEqual({
      ...attributes,
      script: "run (sensitive) now",
    });
    expect(show(attributes, {}, knowing([marking("sunflower", "input")], OTHER_APP))).toEqual(attributes);
    expect(show(attributes, {}, knowing([marking("sunflower", "username")]))).toEqual(attributes);
  });
});

test("typed text loses known secrets and token shapes, and keeps prose and commit hashes", () => {
  const known = knowing([marking("plum-Orchard-4471"), declareSecret("db.internal.example.com", contextWith())]);
  const kept = `The token: expired, see ${hash("sha1", "commit")}.`;
  const typed = [`Try plum-Orchard-4471 on db.internal.example.com, or a://u:Zq81pw@h.`, kept];
  expect(maskTyped(typed, known).texts).toEqual(["Try (sensitive) on (sensitive), or a://u:(sensitive)@h.", kept]);
});

test("a view of the table keeps to what was there when it was taken, as the table grows", () => {
  const table = new FactTable();
  const digests = Array.from({ length: 2000 }, (_, n) => hasher.text(`secret-${n}`));
  const views = digests.map((digest, n) => {
    table.add(factOf("secret", `secret-${n}`, digest), "");
    return structuredClone(table.view());
  });
  for (const at of [0, 100, 1999]) {
    const reader = new FactTable(views[at]);
    expect(digests.filter((digest) => reader.has("secret", digest, "")).length).toBe(at + 1);
  }
});
