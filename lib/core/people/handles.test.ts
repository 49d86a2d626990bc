import { expect, test } from "vitest";
import { readHandle, spellingsOf } from "./handles";

test.each([
  [" Dev@Example.com ", "dev@example.com"],
  ["A Developer <dev@example.com>", "dev@example.com"],
  ["Octocat", "@octocat"],
  ["@dependabot[bot]", "@dependabot[bot]"],
  ["https://GitHub.com/octocat/", "github.com/octocat"],
  ["git.example.com:3000/dev", "git.example.com:3000/dev"],
])("%j is read as %s, which reads as itself", (text, handle) => {
  expect([readHandle(text), readHandle(handle)]).toEqual([handle, handle]);
});

test.each([
  "",
  " ",
  "<>",
  "two words",
  "$(Build.RequestedForEmail)",
  "a@b,c@d",
  "a\0@b",
  "github.com/a/b",
  `ghp_${"a".repeat(36)}`,
])("%j names nobody", (text) => expect(readHandle(text)).toBeUndefined());

test.each([
  ["12+dev@users.noreply.github.com", ["github.com/dev", "@dev"]],
  ["12-dev@users.noreply.github.com", ["github.com/12-dev", "@12-dev"]],
  ["12-dev@users.noreply.gitlab.com", ["gitlab.com/dev", "@dev"]],
  ["dev@noreply.git.example.com", ["git.example.com/dev", "@dev"]],
  ["dev+git@example.com", ["dev@example.com"]],
  ["@dev", []],
])("%s is also %j", (handle, others) => expect(spellingsOf(handle)).toEqual([handle, ...others]));
