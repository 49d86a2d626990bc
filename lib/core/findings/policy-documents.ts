/** Data sources that render a policy, and the policy that each would render from its arguments. */
import { groupBy } from "@/lib/core/lists/group-by";
import { isMap, mapOf, type Shown, UNKNOWN_TEXT } from "@/lib/core/terraform/value";
import { termsAt } from "./policy-conditions";
import { isHidden, select, texts } from "./select";

const UNKNOWN: Shown = { $: "unknown" };

/** `merged` gives the documents that an argument of the data source names. */
type Render = (source: Shown, merged: (argument: string) => Shown[]) => Shown;

function valuesAt(root: Shown, paths: string): Shown[] {
  return select(root, paths).flatMap(({ value }) => (value === null ? [] : [value]));
}

/** Entries of one name are joined, as the provider does. */
function gathered(entries: [string, Shown[]][]): Shown {
  const byName = groupBy(entries, ([name]) => name);
  return mapOf(Array.from(byName, ([name, alike]) => [name, alike.flatMap(([, values]) => values)]));
}

function awsStatement(block: Shown): Shown {
  if (!isMap(block)) return UNKNOWN;
  const principals = (name: string): Shown =>
    gathered(
      valuesAt(block, name).map((principal) => {
        const [type = "AWS"] = texts(principal, "type");
        return type === "*" ? ["AWS", ["*"]] : [type, valuesAt(principal, "identifiers")];
      }),
    );
  const conditions = valuesAt(block, "condition").map((condition) => {
    const [test = UNKNOWN_TEXT, variable = UNKNOWN_TEXT] = ["test", "variable"].map(
      (name) => termsAt(condition, name)[0],
    );
    return { test, entry: [variable, valuesAt(condition, "values")] satisfies [string, Shown[]] };
  });
  const tests = new Set(conditions.map(({ test }) => test));
  return {
    Sid: block.sid ?? null,
    Effect: block.effect ?? "Allow",
    Action: valuesAt(block, "actions"),
    NotAction: valuesAt(block, "not_actions"),
    Resource: valuesAt(block, "resources"),
    NotResource: valuesAt(block, "not_resources"),
    Principal: principals("principals"),
    NotPrincipal: principals("not_principals"),
    Condition: mapOf(
      [...tests].map((test) => [
        test,
        gathered(conditions.filter((one) => one.test === test).map(({ entry }) => entry)),
      ]),
    ),
  };
}

const aws: Render = (source, merged) => {
  const statementsOf = (names: string[]): Shown[] =>
    names.flatMap(merged).flatMap((document) => valuesAt(document, "Statement"));
  const all = [
    ...statementsOf(["source_json", "source_policy_documents"]),
    ...valuesAt(source, "statement").map(awsStatement),
    ...statementsOf(["override_policy_documents", "override_json"]),
  ];
  // A later statement takes the place of an earlier one with its Sid.
  const bySid = new Map(all.map((statement, position) => [texts(statement, "Sid")[0] ?? position, statement]));
  return { Statement: [...bySid.values()] };
};

const google: Render = (source) => ({ bindings: valuesAt(source, "binding") });

const vault: Render = (source) => {
  const rules = valuesAt(source, "rule");
  if (rules.some(isHidden)) return UNKNOWN;
  return rules
    .map(
      (rule) =>
        `path "${termsAt(rule, "path").join()}" { capabilities = ${JSON.stringify(texts(rule, "capabilities"))} }`,
    )
    .join("\n");
};

/** `reads` are the arguments that each goes by. */
export const DOCUMENTS = new Map([
  [
    "aws_iam_policy_document",
    {
      render: aws,
      reads: `source_json source_policy_documents override_policy_documents override_json statement.sid statement.effect
        statement.actions statement.not_actions statement.resources statement.not_resources statement.principals.type
        statement.principals.identifiers statement.not_principals statement.condition.test statement.condition.variable
        statement.condition.values`,
    },
  ],
  ["google_iam_policy", { render: google, reads: "binding.role binding.members binding.condition.expression" }],
  ["vault_policy_document", { render: vault, reads: "rule.path rule.capabilities" }],
]);
