import { afterAll, beforeAll, expect, test } from "vitest";
import { ADMIN_TOKEN } from "@/e2e/harness/installation";
import { startRuntime, type TestRuntime } from "@/e2e/harness/runtime";
import { PATH_HEADER } from "@/lib/platform/http/headers";
import { handleBackendRequest } from "@/lib/server/routes/backend-protocol";
import { backendHeaders, stateOf, storedTexts } from "@/lib/writes/backend/testing";

let house: TestRuntime;

beforeAll(async () => {
  house = await startRuntime();
});
afterAll(() => house.close());

function send(method: string, name: string, body?: string) {
  const headers = { ...backendHeaders(ADMIN_TOKEN, body), [PATH_HEADER]: `/api/backend/${name}` };
  return handleBackendRequest(house.runtime, new Request("http://127.0.0.1/", { method, body, headers }));
}

const read = async (name: string) => (await send("GET", name)).text();
const put = (key: string, text: string) => house.store.put(key, Buffer.from(text));
const other = stateOf(1, { lineage: "other" });

test.each([
  ["conv", "conv/terraform.tfstate"],
  ["env:/dev/space", "env:/dev/space/terraform.tfstate"],
])("the name %s reads and writes %s, even before sync has seen it", async (name, key) => {
  await put(key, stateOf(1));
  expect(await read(name)).toBe(stateOf(1));
  await send("POST", name, stateOf(2));
  await send("DELETE", name);
  await send("POST", name, stateOf(3));
  expect(await storedTexts(house.store, key)).toEqual([stateOf(1), stateOf(2), null, stateOf(3)]);
  expect((await send("GET", `${name}.tfstate`)).status).toBe(204);
});

test("a key with no suffix is found by the name that it is shown under", async () => {
  await put("plain/state", stateOf(1));
  await put("plain/notes", "not a state");
  await house.sync();
  expect([await read("plain/state"), await read("plain/notes")]).toEqual([stateOf(1), ""]);
});

test("of two namesakes the exact key wins, and its deletion does not pass the name on", async () => {
  await put("twin.tfstate", stateOf(1));
  await put("twin/terraform.tfstate", other);
  await house.sync();
  expect([await read("twin"), await read("twin/terraform")]).toEqual([stateOf(1), other]);
  await send("DELETE", "twin");
  expect((await send("GET", "twin")).status).toBe(409);
  expect((await send("GET", "twin.tfstate")).status).toBe(204);
});

test("a namesake that appears later does not take over a name in use", async () => {
  await put("used/terraform.tfstate", stateOf(1));
  await send("POST", "used", stateOf(2));
  await put("used.tfstate", other);
  expect(await read("used")).toContain("used.tfstate and used/terraform.tfstate");
  expect(await read("used/terraform.tfstate")).toBe(stateOf(2));
});
