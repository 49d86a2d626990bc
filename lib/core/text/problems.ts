/** What is wrong with some input, in plain words. A schema's own message comes first. */

import type * as z from "zod";
import { plural } from "./words";

const TYPES: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  tuple: "a list",
  object: "an object",
  record: "an object",
  date: "a date",
};

const FORMATS: Record<string, string> = {
  email: "an email address, such as name@example.com",
  url: "a web address, such as https://example.com",
  datetime: "a time, such as 2026-03-01T02:00:00Z",
  date: "a day, such as 2026-03-01",
};

function bound(side: "least" | "most", limit: number | bigint, origin: string, inclusive = true): string {
  const count = Number(limit);
  if (origin === "string" || origin === "array") {
    if (side === "least" && count === 1) return "must not be empty";
    return `must have at ${side} ${plural(count, origin === "string" ? "character" : "item")}`;
  }
  return `must be ${inclusive ? `at ${side}` : side === "least" ? "more than" : "less than"} ${limit}`;
}

/** It never quotes a value, which may be a secret. */
function plainMessage(issue: z.core.$ZodRawIssue): string {
  switch (issue.code) {
    case "invalid_type":
      return issue.input === undefined ? "is missing" : `must be ${TYPES[issue.expected] ?? "of another type"}`;
    case "too_small":
      return bound("least", issue.minimum, issue.origin, issue.inclusive);
    case "too_big":
      return bound("most", issue.maximum, issue.origin, issue.inclusive);
    case "invalid_value":
      return `must be ${issue.values.length > 1 ? "one of " : ""}${issue.values.join(", ")}`;
    case "invalid_format":
      return issue.format in FORMATS ? `must be ${FORMATS[issue.format]}` : "is not written in a form that is accepted";
    case "unrecognized_keys":
      return `has no field named ${issue.keys.map((key) => `"${key}"`).join(" or ")}`;
    default:
      return issue.input === undefined ? "is missing" : "is not a value that is accepted";
  }
}

/** For `safeParse`. */
export const IN_PLAIN_WORDS = { error: plainMessage };

/** One for each field, which it starts with. `whole` names the input itself. None ends in a full stop. */
export function problemsIn({ issues }: z.ZodError, whole: string): string[] {
  const problems = issues.map(({ code, path, message }): [string, string] => {
    const [field, words] = [path.join("."), message.replace(/\.$/, "")];
    return [field || words, field ? `${field}: ${words}` : code === "custom" ? words : `${whole} ${words}`];
  });
  return [...new Map(problems.toReversed()).values()].toReversed();
}
