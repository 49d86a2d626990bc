import { expect, test } from "vitest";
import { inFormWords } from "./form-words";

test("a field's problem reads as a sentence, and other messages are left alone", () => {
  expect(inFormWords("name: must not be empty; grants.0.appPattern: is missing.")).toBe(
    "The name must not be empty. The app pattern is missing.",
  );
  expect(inFormWords("Nothing was recorded. shop: it is stale.")).toBe("Nothing was recorded. shop: it is stale.");
});
