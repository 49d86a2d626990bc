import fc from "fast-check";
import { expect, test } from "vitest";
import { defaultRule } from "@/lib/review/plans/review-model";
import { strictestRule } from "@/lib/review/plans/rules";
import { replayRules, ruleAt } from "./rules";

const PATTERNS = ["shop", "shop*", "net", "*", "db,net"];
const APPS = ["shop", "shop-eu", "net", "db"].map((name) => ({ name, key: `${name}.tfstate` }));
const minute = (count) => new Date(count * 60_000);

/** Does each step that the product would allow, and gives its log and the rules after each entry. */
function run(steps, withIds) {
  let rules = [];
  const [entries, after] = [[], []];
  for (const [index, [verb, which, pattern, approvals]] of steps.entries()) {
    const old = verb === "create" ? undefined : rules[which % rules.length];
    const rest = rules.filter((rule) => rule !== old);
    const rule =
      verb === "delete"
        ? old
        : { ...defaultRule, id: old?.id ?? `r${index}`, pattern, approvals, highFindingApprovals: approvals };
    if ((verb !== "create" && !old) || rest.some((other) => other.pattern === rule.pattern)) continue;
    rules = verb === "delete" ? rest : [...rest, rule];
    const details = { approvals: rule.approvals, ruleId: withIds(index) ? rule.id : undefined };
    const mark = { at: minute(after.push(rules)), entry: after.length };
    entries.push({ action: `rule.${verb}`, subject: rule.pattern, details, mark, literalCommas: false });
  }
  return { history: replayRules(entries, rules), after: [[], ...after] };
}

const step = fc.tuple(
  fc.constantFrom("create", "update", "update", "delete"),
  fc.nat(9),
  fc.constantFrom(...PATTERNS),
  fc.integer({ min: 1, max: 9 }),
);
const steps = fc.array(step, { maxLength: 14, size: "max" });

function answers({ history, after }) {
  return after.flatMap((rules, time) =>
    APPS.map((app) => ({
      said: ruleAt(history, app, minute(time + 0.5)).approvals,
      was: strictestRule(rules, app).approvals,
    })),
  );
}

test("the rule at any time is the one that was in force", () => {
  const right = fc.property(steps, (given) => answers(run(given, () => true)).every(({ said, was }) => said === was));
  fc.assert(right, { seed: 1, numRuns: 100 });
});

test("where an earlier release's entries name no rule's id, it is right or not known, and never wrong", () => {
  const honest = fc.property(steps, fc.nat(16), (given, upgrade) =>
    answers(run(given, (index) => index >= upgrade)).every(({ said, was }) => said === null || said === was),
  );
  fc.assert(honest, { seed: 1, numRuns: 600 });
});

test("an earlier release's change of a pattern is worked out from the rule that vanished", () => {
  const given = [
    ["create", 0, "shop", 3],
    ["create", 0, "net", 2],
    ["update", 0, "db,net", 4],
  ];
  expect(answers(run(given, () => false)).filter(({ said, was }) => said !== was)).toEqual([]);
});

test("a rule that the log does not account for is not known, and leaves other apps alone", () => {
  const history = replayRules([], [{ ...defaultRule, id: "r", pattern: "shop", approvals: 2 }]);
  expect(APPS.slice(0, 2).map((app) => ruleAt(history, app, minute(1)).words)).toEqual([
    "Not known",
    "1 approval (default)",
  ]);
});
