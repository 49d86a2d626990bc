import { once } from "node:events";
import { createServer } from "node:http";
import { afterAll, afterEach, expect, test, vi } from "vitest";
import { startRuntime } from "@/e2e/harness/runtime";
import { freePort } from "@/e2e/harness/tools";
import { beginOidc, readOidcCallback } from "./oidc";

const port = await freePort();
const issuer = `http://127.0.0.1:${port}`;
const discovery = {
  issuer,
  authorization_endpoint: `${issuer}/authorize`,
  token_endpoint: `${issuer}/token`,
  jwks_uri: `${issuer}/keys`,
  id_token_signing_alg_values_supported: ["RS256"],
};

/** It begins to answer at this path, and never ends. */
let hangsAt = "";
const provider = createServer((request, response) => {
  response.setHeader("content-type", "application/json");
  if (request.url !== hangsAt) return void response.end(JSON.stringify(discovery));
  response.write("{");
  provider.emit("hanging");
}).listen(port, "127.0.0.1");

const house = await startRuntime(
  { STATEHOUSE_URL: "http://127.0.0.1:3000", STATEHOUSE_OIDC_ISSUER: issuer, STATEHOUSE_OIDC_CLIENT_ID: "statehouse" },
  { jobs: false },
);

afterEach(() => void vi.useRealTimers());
afterAll(async () => {
  provider.close().closeAllConnections();
  await house.close();
});

test.each([
  ["its token endpoint", "/token"],
  ["discovery, on another replica", "/.well-known/openid-configuration"],
])("coming back from a provider that hangs at %s ends on the sign-in page", async (_, path) => {
  hangsAt = "";
  const { url, cookies } = await beginOidc({ ...house.runtime, memory: {} }, "/plans");
  const cookie = cookies.map((set) => set.split(";")[0]).join("; ");
  const callback = `http://127.0.0.1:3000/?code=c&state=${new URL(url!).searchParams.get("state")}`;

  hangsAt = path;
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
  const answer = readOidcCallback({ ...house.runtime, memory: {} }, new Request(callback, { headers: { cookie } }));
  await once(provider, "hanging");
  await vi.advanceTimersByTimeAsync(10_000);
  expect(await answer).toMatchObject({ fault: "silent" });
});
