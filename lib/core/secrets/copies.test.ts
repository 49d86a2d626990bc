import { generateKeyPairSync, hash } from "node:crypto";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { maskState, maskStatePair, maskStates } from "./mask-state";
import { base64, contextWith, copyOf, HIDDEN, knowing, masked, SECRET, seen, show, stateOf } from "./testing";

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

  test.each(["\n", "", " ", "\\n"])("a private key is masked without its header, its lines joined by %j", (joint) => {
    const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-384" });
    const pem = privateKey.export({ type: "sec1", format: "pem" });
    const lines = pem.trim().split("\n").slice(1, -1);
    const shown = JSON.stringify(show({ material: pem, script: `load ${lines.join(joint)} now` }));
    expect(lines.slice(0, -1).filter((line) => shown.includes(line))).toEqual([]);
    expect(shown).toMatch(/"load \(sensitive\).* now"/);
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
    const first = maskState(before, contextWith());
    const [{ state, ids }] = maskStates([after], knowing([first.lessons()]), first.ids).states;
    expect(ids).toHaveLength(2);
    expect(state.instances.map((one) => seen(one.attributes))).toEqual([{ text: "a (sensitive)" }]);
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
