import { afterAll, beforeAll, expect, test } from "vitest";
import { startRuntime, type TestRuntime } from "@/e2e/harness/runtime";
import { authenticate } from "@/lib/access/auth/authenticate";
import { sessionCookie, startSession } from "@/lib/access/auth/sessions";
import { countQueries } from "@/lib/platform/db/testing";

let house: TestRuntime;

beforeAll(async () => {
  house = await startRuntime({}, { jobs: false });
});
afterAll(() => house?.close());

test("a cookie signs in with one query, until it is altered, expires or its account is disabled", async () => {
  const { runtime } = house;
  const person = await house.person("reviewer");
  const user = { id: person.actor.id, email: person.actor.name, name: person.actor.displayName };
  const session = await runtime.db.transaction((tx) => startSession(tx, person, user, "password"));
  const cookie = (await sessionCookie(runtime, new Headers(), session)).split(";")[0]!;
  const who = async (sent: string) => (await authenticate(runtime, new Headers({ cookie: `other=1; ${sent}` })))?.actor;

  expect(await countQueries(async () => expect(await who(cookie)).toEqual(person.actor))).toBe(1);
  const [name] = cookie.split("=");
  for (const value of [
    "",
    ".",
    session.token,
    `${session.token}.`,
    `${session.token}.${"A".repeat(43)}%3D`,
    "%E0%A4%A",
  ])
    expect(await who(`${name}=${value}`)).toBeUndefined();

  await runtime.pool.query("update users set disabled_at = now()");
  expect(await who(cookie)).toBeUndefined();
  await runtime.pool.query("update users set disabled_at = null");
  expect(await who(cookie)).toBeDefined();
  await runtime.pool.query("update sessions set expires_at = now() - interval '1 second'");
  expect(await who(cookie)).toBeUndefined();
});
