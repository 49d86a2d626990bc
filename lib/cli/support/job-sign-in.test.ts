import { afterEach, expect, test, vi } from "vitest";
import { createClient } from "./client";
import { keepSignedIn } from "./job-sign-in";

afterEach(() => void vi.useRealTimers());

function job(fresh: boolean) {
  const server = { proofs: [] as string[], down: false };
  const token = keepSignedIn(
    { fresh },
    async () => "oidc",
    async (proof) => {
      if (server.down) throw new Error("down");
      return { token: `token ${server.proofs.push(proof)}`, expiresInSeconds: 3600 };
    },
  );
  /** The token for the first request after this time, once the renewal that it may set off has ended. */
  async function after(minutes: number) {
    vi.setSystemTime(Date.now() + minutes * 60_000);
    const sent = await token();
    await new Promise(setImmediate);
    return sent;
  }
  return { server, token, after };
}

test.each([
  ["asks GitHub again", true, ["oidc", "oidc"]],
  ["uses what it holds where the service gives only one token", false, ["oidc", "token 1"]],
])("a long job renews halfway, and %s", async (_, fresh, proofs) => {
  const { server, token, after } = job(fresh);
  expect(await Promise.all([token(), token()])).toEqual(["token 1", "token 1"]);
  expect([await after(29), await after(2), await after(0)]).toEqual(["token 1", "token 1", "token 2"]);
  expect(server.proofs).toEqual(proofs);
});

test("a failed renewal is no fault until the token has expired", async () => {
  const { server, after } = job(false);
  await after(0);
  server.down = true;
  expect(await after(40)).toBe("token 1");
  await expect(after(30)).rejects.toThrow("down");
  server.down = false;
  expect(await after(0)).toBe("token 2");
  expect(server.proofs).toEqual(["oidc", "oidc"]);
});

test.each([
  ["GITHUB_ACTIONS", "id-token: write"],
  ["GITLAB_CI", "STATEHOUSE_ID_TOKEN"],
])("a job under %s with no way to sign in is told what it lacks", (marker, advice) => {
  expect(() => createClient({ STATEHOUSE_URL: "http://127.0.0.1:1", [marker]: "true" })).toThrow(advice);
});
