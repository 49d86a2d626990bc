import { expect, test } from "vitest";
import { github } from "./clients/github";
import { pauseSeconds } from "./clients/rate-limit";
import { fitComment, fitDescription } from "./fit";
import { newForge, normalUrl } from "./json";

const date = "Thu, 01 Jan 2026 00:00:00 GMT";
const reset = String(Date.parse(date) / 1000 + 90);

test.each([
  [429, { "retry-after": "7", "x-ratelimit-remaining": "0", "x-ratelimit-reset": reset }, "", 7],
  [503, { "retry-after": "Thu, 01 Jan 2026 00:00:30 GMT" }, "", 30],
  [403, { "x-ratelimit-remaining": "0", "x-ratelimit-reset": reset }, "", 90],
  [429, { "ratelimit-remaining": "0", "ratelimit-reset": reset }, "", 90],
  [201, { "x-ratelimit-remaining": "0", "x-ratelimit-reset": reset }, "", 90],
  [429, { "retry-after": "soon" }, "", 60],
  [429, { "retry-after": "99999999" }, "", 3700],
  [403, {}, "secondary rate limit", 60],
  [403, { "x-ratelimit-remaining": "12", "x-ratelimit-reset": reset }, "Resource not accessible", 0],
])("%i with %j and '%s' pauses for %i seconds", (status, headers, body, seconds) => {
  expect(pauseSeconds({ status, headers: new Headers({ date, ...headers } as Record<string, string>) }, body)).toBe(
    seconds,
  );
});

test("a description is one line, with no character that GitHub refuses", () => {
  expect(fitDescription("🚀 Two\nlines and more", 10)).toBe("Two lines…");
});

test("a comment is cut between lines, and an open fence is closed", () => {
  const markdown = `Start\n\n\`\`\`\`diff\n${"+ é ``` @dev\n".repeat(50)}\`\`\`\`\n\`@dev and more\`\n${"end ".repeat(50)}`;
  for (let limit = 100; limit < Buffer.byteLength(markdown); limit++) {
    const cut = fitComment(markdown, limit);
    expect(Buffer.byteLength(cut)).toBeLessThanOrEqual(limit);
    expect(cut).toMatch(/^Start\n\n````diff\n(\+ é ``` @dev\n)*````(\n`@dev and more`)?\n\n_The rest/);
  }
});

test.each([
  ["https://github.com", "https://api.github.com"],
  ["https://acme.ghe.com", "https://api.acme.ghe.com"],
  ["https://github.example.com:8443", "https://github.example.com:8443/api/v3"],
])("the API of %s is at %s", (root, api) => expect(github.endpoint(root, "token").api).toBe(api));

test.each([
  ["github", "github.com", "token", "http or https"],
  ["github", "https://api.github.com", "token", "in a browser"],
  ["gitlab", "https://git.example.com/api/v4", "token", "in a browser"],
  ["gitea", "https://bot:secret@git.example.com", "token", "no user name"],
  ["gitea", "https://github.com", "token", "kind must be github"],
  ["azure-devops", "https://dev.azure.com", "token", "organization"],
  ["github", "https://github.com", "Bearer token", "token alone"],
])("%s at %s with '%s' is refused", (kind, url, token, words) => {
  expect(newForge.safeParse({ kind, url, token }).error?.issues[0]?.message).toContain(words);
});

test("a public service is reached only by https", () => {
  expect(["http://GitHub.com/", "https://acme.visualstudio.com"].map(normalUrl)).toEqual([
    "https://github.com",
    "https://dev.azure.com/acme",
  ]);
});
