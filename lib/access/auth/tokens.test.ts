import { expect, test } from "vitest";
import { newToken } from "./tokens";

test("a misnamed limit is refused, where ignoring it would give a wider token", () => {
  const accepts = (limit: object) => newToken.safeParse({ name: "ci", scopes: ["plan:apply"], ...limit }).success;
  expect(accepts({ grants: [{ pattern: "dev/*" }] })).toBe(true);
  expect(accepts({ pattern: "dev/*" })).toBe(false);
  expect(accepts({ grants: [{ pattern: "dev/*", roles: "viewer" }] })).toBe(false);
});
