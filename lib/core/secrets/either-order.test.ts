/** Scrubbing what was stored before a secret was known gives what masking afresh would. */
import { hash } from "node:crypto";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { maskState } from "./mask-state";
import { scrubPlan, scrubStored } from "./scrub";
import { addGrams, emptySketch, mayHold } from "./sketch";
import { base64, contextWith, HIDDEN, knowing, lessonsOf, masked, OTHER_APP, planOf, seen, stateOf } from "./testing";
import { declareSecret } from "./typed";

/** The text is stored first, and the secret is learned later. Gives both that result and the other order's. */
function bothOrders(text: string, secret: string) {
  const early = maskState(stateOf([{ attributes: { text } }]), contextWith());
  const first = early.lessons();
  const later = maskState(
    stateOf([{ attributes: { s: secret }, marks: ["s"] }]),
    knowing([first], OTHER_APP),
  ).lessons();
  const found = later.facts.some(
    ({ probe }) => probe && mayHold(addGrams(emptySketch(first.grams.length), first.grams), probe),
  );
  const known = knowing([first, later]);
  const stored = { instances: early.state.instances, outputs: [], checks: [] };
  // A guess that turns out to be the secret, or its hash, is found by its digest.
  const digests = later.facts.flatMap(({ kind, digest, related }) => (kind === "secret" ? [digest, ...related] : []));
  const generated = first.facts.some(({ kind, digest }) => kind === "generated" && digests.includes(digest));
  return {
    scrubbed: (found || generated ? scrubStored(stored, known).scrubbed : stored).instances[0].attributes.text,
    fresh: masked([{ attributes: { text } }], known)[0].attributes.text,
  };
}

describe("a secret from another file", () => {
  const forms = [
    (text) => text,
    (text) => JSON.stringify({ a: [text] }),
    encodeURIComponent,
    base64,
    (text) => `data ${base64(`\x01${text}`)} end`,
    (text) => gzipSync(text).toString("base64"),
    (text) => `0x ${Buffer.from(text).toString("hex")}`,
  ];

  test("is masked inside any text, the same whichever was read first", () => {
    const secrets = fc.string({ minLength: 4, maxLength: 40 }).map((text) => `Q7${text}z!`);
    const wraps = fc.array(fc.constantFrom(...forms), { maxLength: 2 });
    fc.assert(
      fc.property(secrets, fc.string(), fc.string(), wraps, (secret, before, after, steps) => {
        const text = steps.reduce((inner, wrap) => wrap(inner), `say ${before}${secret}${after} now`);
        const { scrubbed, fresh } = bothOrders(text, secret);
        expect(JSON.stringify(scrubbed)).not.toContain(JSON.stringify(secret).slice(1, -1));
        expect(scrubbed).toEqual(fresh);
        if (steps.length < 2) expect(["secret", "partial"]).toContain(fresh.$);
      }),
      { seed: 5, numRuns: 300 },
    );
  });

  test.each([
    ["postgres://app:%s@db/x", "2FKRLv@qm=?Z[Ho6", String],
    ["postgres://app:%s@db/x", ":@hwA_#CoK%6GQ93", String],
    ["https://h.io/x?l=%s&z=1", "kEvNyT6]Pr_8HZ4Su2oj5dvrY8OoQ=)V", encodeURIComponent],
    ["https://h.io/x?l=%s&z=1", "n4-[u4jI-yGjLXqs-dq+chjM", encodeURIComponent],
  ])("is scrubbed whole from %s, where only a part of %s was masked", (form, secret, encode) => {
    const { scrubbed, fresh } = bothOrders(form.replace("%s", encode(secret)), secret);
    expect([seen(scrubbed), seen(fresh)]).toEqual(Array(2).fill(form.replace("%s", HIDDEN)));
  });

  test.each([
    ["its hash", (secret) => `sum ${hash("sha256", secret)} -`, "plum-Orchard-4471"],
    ["its hash in base64", (secret) => `sum ${hash("md5", secret, "base64")} -`, "plum-Orchard-4471"],
    [
      "an address whose password was masked already",
      (secret) => `connect ${secret} now`,
      "pg://app:Kq81-zzPw@h/db?pin=77120",
    ],
    [
      "a password of which an assignment masked only the start",
      (secret) => `run password=${secret} now`,
      "ab&x=Kq81-zzPw",
    ],
    ["a short word", (secret) => `login ${secret} now`, "Tr0ub4d"],
  ])("is scrubbed whole from %s", (_, around, secret) => {
    const { scrubbed, fresh } = bothOrders(around(secret), secret);
    expect(scrubbed).toEqual(fresh);
    expect(fresh.text).toMatch(/^\w+ (password=)?⟦[^⟧]+⟧ (now|-)$/);
  });
});

describe("a secret that a guessed word covers in part", () => {
  const [GLUE, MORE] = ["Hn4Tq9Wc2Xe7Rb5Yd8", "p3Jz8KvQ1xMf6GtB9w"];
  const TWO = HIDDEN + HIDDEN;

  test.each([
    ["its start", `${GLUE}%s`, "Vb8Rw4 plum orchard", TWO],
    ["its end", `%s${GLUE}`, "plum orchard;Vb8Rw4", TWO],
    ["both its ends", `${GLUE}%s${MORE}`, "Vb8Rw4 plum Lm2Qx7", TWO + HIDDEN],
    ["one character", `${GLUE}%s`, "V plum-4", TWO],
    ["all but a sign", `${GLUE}%s`, "Vb8Rw4Lm2Qx7)", TWO],
    ["its start, up to padding", `${GLUE}%s`, "Vb8Rw4=~plum", TWO],
    ["its start, and another a word inside it", `${GLUE}%s`, `Vb8Rw4 a ${MORE} b`, TWO],
  ])("is scrubbed where the word took %s", (_, form, secret, shown) => {
    const { scrubbed, fresh } = bothOrders(`say ${form.replace("%s", secret)} now`, secret);
    expect(scrubbed).toEqual(fresh);
    expect(seen(scrubbed)).toBe(`say ${shown} now`);
  });

  test("is scrubbed wherever it breaks, under any escapes", () => {
    const random = (most: number) =>
      fc
        .tuple(fc.nat(), fc.nat(most))
        .map(([n, length]) => hash("sha256", `${n}`, "base64").replace(/\W/g, "").slice(0, length));
    const pieces = fc.array(fc.tuple(fc.constantFrom(..." \"'\\&?#,;:@<>()[]{}|/."), random(20)), {
      minLength: 1,
      maxLength: 3,
    });
    const secrets = fc.tuple(random(20), pieces).map((parts) => `Q${parts.flat(2).join("")}7z`);
    const wraps = fc.constantFrom(String, encodeURIComponent, base64, (text) => JSON.stringify({ a: text }));
    fc.assert(
      fc.property(secrets, random(24), random(24), wraps, (secret, before, after, wrap) => {
        const { scrubbed, fresh } = bothOrders(wrap(`say ${before}${secret}${after} now`), secret);
        expect(seen(scrubbed)).toEqual(seen(fresh));
      }),
      { seed: 5, numRuns: 150, examples: [["Q t/Xz7z", "", "XzrZvIbzjZ", encodeURIComponent]] },
    );
  });

  const secret = "Vb8Rw4 plum orchard";
  const text = `say ${GLUE}${secret} now`;

  test("is scrubbed from a stored plan, also if an admin declares it", () => {
    const change = { actions: ["create"], after: { text } };
    const plan = planOf({ resource_changes: [{ address: "a.b", change }] });
    const guessed = lessonsOf([{ attributes: { text } }]);
    const known = knowing([guessed, declareSecret(secret, knowing([guessed]))]);
    expect(JSON.stringify(plan)).toContain("plum orchard");
    expect(JSON.stringify(scrubPlan(plan, known).scrubbed)).not.toContain("plum");
  });

  test("leaves the same words readable beside another guess", () => {
    const { scrubbed } = bothOrders(`${text}, ${MORE} plum orchard`, secret);
    expect(seen(scrubbed)).toBe(`say ${TWO} now, ${HIDDEN} plum orchard`);
  });

  test("leaves a hash of a part of it only where such a word was guessed", () => {
    const factsAfter = (stored: string) =>
      declareSecret(secret, knowing([lessonsOf([{ attributes: { stored } }])])).facts;
    const { length } = factsAfter("");
    expect(factsAfter(`say ${GLUE} now`)).toHaveLength(length);
    expect(factsAfter(text)).toHaveLength(length + 1);
  });
});
