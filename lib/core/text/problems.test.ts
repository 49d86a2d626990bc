import { expect, test } from "vitest";
import * as z from "zod";
import { IN_PLAIN_WORDS, problemsIn } from "./problems";

test.each([
  [z.string().min(1), "", "must not be empty"],
  [z.string().max(3), "hunter2", "must have at most 3 characters"],
  [z.string(), undefined, "is missing"],
  [z.string(), 4, "must be text"],
  [z.int(), 1.5, "must be a whole number"],
  [z.number().positive(), 0, "must be more than 0"],
  [z.array(z.string()).max(1), ["a", "b"], "must have at most 1 item"],
  [z.enum(["viewer", "admin"]), "hunter2", "must be one of viewer, admin"],
  [z.email(), "hunter2", "must be an email address, such as name@example.com"],
  [z.string().regex(/^a$/), "hunter2", "is not written in a form that is accepted"],
  [z.union([z.string(), z.int()]), {}, "is not a value that is accepted"],
  [z.strictObject({}), { typo: 1 }, 'has no field named "typo"'],
  [z.string().min(1, "say why"), "", "say why"],
])("problem %# is put in plain words, without its value", (schema, field, words) => {
  const { error } = z.object({ field: schema }).safeParse({ field }, IN_PLAIN_WORDS);
  expect(problemsIn(error, "It")).toEqual([`field: ${words}`]);
});

test("a problem with the whole input names it", () => {
  expect(problemsIn(z.object({}).safeParse([], IN_PLAIN_WORDS).error, "The request")).toEqual([
    "The request must be an object",
  ]);
});
