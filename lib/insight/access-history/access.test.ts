import { expect, test } from "vitest";
import { replayAccess } from "./access";
import { noHoldings, setGrant } from "./holdings";

const day = (count) => new Date(count * 86_400_000);
const person = {
  email: "first@example.com",
  enabled: true,
  role: "admin",
  scopes: [],
  localGroups: [],
  providerGroups: [],
};

function logged(...entries) {
  return entries.map(([action, subject, subjectId, details], index) => ({
    ...{ action, subject, subjectId, details, phrase: "", literalCommas: true },
    mark: { at: day(index + 1), entry: index + 1 },
  }));
}

test("an earlier release's entries give the first admin, tokens and grants, and no start for the server's settings", () => {
  const token = { name: "ci", role: null, scopes: ["view"], ownerId: "u", revokedAt: null, expiresAt: day(9) };
  const stored = [
    { ...token, id: "shared", personal: false },
    { ...token, id: "own", name: "laptop", personal: true, expiresAt: day(99), revokedAt: day(4) },
  ];
  const entries = logged(
    ["user.create", person.email, "u", {}],
    ["token.create", "ci", "shared", { grants: "viewer on a, b, operator on c" }],
    ["token.create", "laptop", "u", { expires: day(99).toISOString() }],
    ["token.revoke", "laptop", "u", {}],
    ["system.access", "", undefined, { adminToken: true }],
  );
  const today = { ...noHoldings(), settings: { adminToken: true, groupRoles: null } };
  today.people.set("u", person);
  for (const row of stored) today.tokens.set(row.id, { ...row, revoked: row.revokedAt !== null });
  setGrant(today, "token shared", "a\\, b", "viewer");
  setGrant(today, "token shared", "c", "operator");
  const when = (end) => (typeof end === "object" ? end.at / day(1) : end);
  const spans = replayAccess(entries, stored, today, day(20));
  expect(
    spans.map(({ value, from, until }) => [value.holder, value.access, value.apps, when(from), when(until)]),
  ).toEqual([
    [person.email, "enabled", undefined, 1, undefined],
    [person.email, "admin", "*", 1, undefined],
    ["ci", "view", undefined, 2, 9],
    ["ci", "viewer", "a\\, b", 2, 9],
    ["ci", "operator", "c", 2, 9],
    ["laptop", "view", undefined, 3, 4],
    ["admin-token", "every scope", "*", "unknown", undefined],
  ]);
});
