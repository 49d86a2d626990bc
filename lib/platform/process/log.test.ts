import { expect, test } from "vitest";
import { withoutValues } from "./log";

function messageOf(fail: () => unknown) {
  try {
    fail();
  } catch (error) {
    return (error as Error).message;
  }
  throw new Error("It did not fail.");
}

test("a logged failure quotes no query string and no value", () => {
  const messages = [
    "Failed to fetch /search?q=hunter2&limit=1 in time",
    messageOf(() => JSON.parse('{"a": hunter2}')),
    messageOf(() => Buffer.alloc("hunter2" as never)),
    'database: invalid input syntax for type integer: "hunter2"',
    'database: value "hunter2" is out of range for type integer',
    "Failed query: select $1\nparams: hunter2",
  ];
  for (const message of messages) {
    expect(message).toContain("hunter2");
    expect(withoutValues(message)).not.toContain("hunter2");
  }
  expect(withoutValues('relation "apps" does not exist')).toBe('relation "apps" does not exist');
});
