import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readDocument, readState } from "@/lib/core/terraform/read";
import { isUnreadable } from "@/lib/core/terraform/unreadable";
import { maskPlan } from "./mask-plan";
import { maskState, maskStatePair } from "./mask-state";
import { scrubPlan, scrubStored } from "./scrub";
import { contextWith, knowing } from "./testing";

const fixture = (name) => readFileSync(new URL(`../../../fixtures/${name}`, import.meta.url));
const secrets = JSON.parse(fixture("secrets.json").toString());
const context = contextWith();
const leaks = (masked, list) =>
  list.filter((secret) => JSON.stringify(masked).includes(JSON.stringify(secret).slice(1, -1)));

function mask(bytes) {
  const raw = readDocument(bytes, { passphrase: "CANARY-passphrase-1" });
  return raw.kind === "plan" ? maskPlan(raw, context) : maskState(raw, context);
}

/** Each of these states holds a value that only the other one marks. */
const PAIR = ["plans/becomes-sensitive/before.tfstate", "plans/becomes-sensitive/after.tfstate"];
const alone = Object.keys(secrets).filter((name) => /\.(?:json|tfstate)$/.test(name) && !PAIR.includes(name));

test.each(alone)("%s keeps its secrets, and scrubbing it again changes nothing", (name) => {
  const { plan, state, lessons } = mask(fixture(name));
  expect(leaks([plan, state, lessons().facts, lessons().paths], secrets[name])).toEqual([]);
  const known = knowing([lessons()]);
  if (plan) expect(scrubPlan(plan, known).scrubbed).toEqual(plan);
  else {
    const stored = { instances: state.instances, outputs: [state.outputs], checks: [state.checks] };
    expect(scrubStored(stored, known).scrubbed).toEqual(stored);
  }
});

test("a pair of states keeps the secrets that either marks", () => {
  const [before, after] = PAIR.map((name) => readState(fixture(name)));
  expect(
    leaks(
      maskStatePair(before, after, context),
      PAIR.flatMap((name) => secrets[name]),
    ),
  ).toEqual([]);
});

test.each([
  "states/v3-terraform-0.11-next.tfstate",
  "states/show-json-of-state.json",
  "plans/sensitive-nested/after.tfstate",
  "plans/import/plan.json",
  "plans/check-failing/plan.json",
  "plans/action-invoke/plan.json",
])("%s with any part replaced is masked or refused, and never crashes", (name) => {
  const text = fixture(name).toString();
  const places = (node) =>
    typeof node === "object" && node ? Object.keys(node).flatMap((key) => [[node, key], ...places(node[key])]) : [];
  const odd = fc.oneof(
    fc.constantFrom(undefined, null, true, [], {}, "", [null], [[]], { $: "secret" }),
    fc.jsonValue({ maxDepth: 2 }),
  );
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(), odd), { minLength: 1, maxLength: 4 }), (edits) => {
      const document = JSON.parse(text);
      const all = places(document);
      for (const [at, value] of edits) all[at % all.length][0][all[at % all.length][1]] = value;
      try {
        expect(mask(Buffer.from(JSON.stringify(document))).lessons()).toBeDefined();
      } catch (error) {
        if (!isUnreadable(error)) throw error;
        expect(error.message).not.toContain("CANARY");
      }
    }),
    { seed: 11, numRuns: 200 },
  );
});
