import { afterAll, expect, test } from "vitest";
import { ADMIN_TOKEN } from "@/e2e/harness/installation";
import { startRuntime } from "@/e2e/harness/runtime";
import { getAppWithHealth } from "@/lib/insight/health/service";
import { PATH_HEADER } from "@/lib/platform/http/headers";
import { newLock } from "@/lib/platform/storage/port/lock-info";
import { saveRule } from "@/lib/review/plans/rules";
import { handleBackendRequest } from "@/lib/server/routes/backend-protocol";
import { listRefusedWrites } from "@/lib/writes/backend/refused";
import { backendHeaders, storedTexts } from "@/lib/writes/backend/testing";
import { sealed, stateText } from "@/lib/writes/rollback/testing";
import { compareRefusedWrite } from "./compare";
import type { Way } from "./model";
import { recoverRefusedWrite } from "./service";

const PASSPHRASE = "a passphrase of enough length";
const t = await startRuntime({ STATEHOUSE_PASSPHRASE: PASSPHRASE });
const operator = await t.person("operator");

afterAll(() => t.close());

function post(target: string, body: string, headers = {}) {
  const all = { ...backendHeaders(ADMIN_TOKEN, body), [PATH_HEADER]: `/api/backend/${target}`, ...headers };
  return handleBackendRequest(t.runtime, new Request("http://127.0.0.1/", { method: "POST", body, headers: all }));
}

/** The second is sent under a lock that is no longer held. */
async function refusal(name: string, current: string | null, refused: string, headers = {}) {
  if (current) expect((await post(name, current)).status).toBe(200);
  expect((await post(`${name}?ID=lost`, refused, headers)).ok).toBe(false);
  const { id } = (await listRefusedWrites(operator, { limit: 100 })).items.find((write) => write.name === name)!;
  const compare = () => compareRefusedWrite(operator, id);
  return {
    id,
    compare,
    ...(await compare()),
    async recover(way: Way, rest = {}) {
      const expectedHead = (await compare()).outlook.head?.stamp ?? null;
      return recoverRefusedWrite(operator, id, {
        way,
        expectedHead,
        reason: "the lock was forced",
        forget: false,
        ...rest,
      });
    },
    stored: async () => (await storedTexts(t.store, `${name}.tfstate`)).at(-1),
  };
}

test("one that follows the state is shown masked, and stored byte for byte", async () => {
  const secret = "correct-horse-Battery-9-staple";
  const sent = stateText(2, { a: "one", b: { id: "two", password: secret, note: `uses ${secret}` } });
  const { outlook, diff, recover, stored, compare } = await refusal("ahead", stateText(1, { a: "one" }), sent);
  expect(outlook).toMatchObject({ verdict: "ahead", ways: ["replace"], head: { serial: 1 } });
  expect(diff?.changes).toMatchObject([{ address: "terraform_data.b", action: "create" }]);
  expect(JSON.stringify(diff)).not.toContain("Battery");
  const health = async () => (await getAppWithHealth(operator, (await t.app("ahead.tfstate")).id)).health;
  expect((await health()).doubts).toContainEqual(expect.objectContaining({ kind: "refused" }));
  expect(await recover("replace")).toEqual({ serial: 2, leftOver: false });
  expect((await health()).doubts.map(({ kind }) => kind)).not.toContain("refused");
  expect(await stored()).toBe(sent);
  expect(await compare()).toMatchObject({
    outlook: { verdict: "identical" },
    write: { dismissedAt: expect.any(Date) },
  });
  await expect(recover("replace")).rejects.toMatchObject({ code: "no-such-way" });
});

test("where both sides made resources, adding keeps all of them, and one at a shared address is not passed over", async () => {
  const current = stateText(5, { a: "first", theirs: "made-by-rival", both: "rival-object" });
  const sent = stateText(5, { a: "first", ours: "made-by-us", both: "our-object" });
  const { outlook, recover, stored, compare } = await refusal("forked", current, sent);
  expect(outlook).toMatchObject({
    ways: ["add", "replace"],
    sides: {
      onlyCurrent: { addresses: ["terraform_data.theirs"] },
      onlyRefused: { addresses: ["terraform_data.ours"] },
      contested: { addresses: ["terraform_data.both"] },
    },
  });
  expect(await recover("add")).toEqual({ serial: 6, leftOver: true });
  const ids = Array.from((await stored())!.matchAll(/"id": "(.*)"/g), ([, id]) => id);
  expect(ids.sort()).toEqual(["first", "made-by-rival", "made-by-us", "rival-object"]);
  expect((await compare()).write.dismissedAt).toBeNull();

  const named = { code: "confirmation-needed", message: expect.stringContaining("terraform_data.theirs") };
  await expect(recover("replace")).rejects.toMatchObject(named);
  expect(await recover("replace", { forget: true })).toMatchObject({ serial: 7 });
});

test("it writes nothing past a lock, a newer state, a viewer's role or a rule for two operators", async () => {
  const current = stateText(3, { theirs: "made-by-rival" });
  const { id, outlook, recover, stored } = await refusal("guarded", current, stateText(2, { ours: "made-by-us" }));
  const request = { way: "add", expectedHead: outlook.head!.stamp, reason: "x", forget: false } as const;
  await expect(recoverRefusedWrite(await t.person("viewer"), id, request)).rejects.toMatchObject({ status: 403 });
  await saveRule(t.admin, { pattern: "guarded", secondOperator: true });
  await expect(recover("replace", { forget: true })).rejects.toMatchObject({ code: "second-operator" });
  const taken = await t.runtime.sources[0]!.locks.take(
    "guarded.tfstate",
    newLock({ operation: "apply", info: "", who: "ci" }),
  );
  await expect(recover("add")).rejects.toMatchObject({ code: "locked" });
  if ("lock" in taken) await taken.lock.release();
  expect(await stored()).toBe(current);
  await post("guarded", stateText(4, { newer: "made-later" }));
  await expect(recoverRefusedWrite(operator, id, request)).rejects.toMatchObject({ code: "head-moved" });
});

test("an encrypted state stays encrypted", async () => {
  const [current, sent] = [{ theirs: "made-by-rival" }, { ours: "made-by-us" }].map((held) =>
    sealed(stateText(2, held), PASSPHRASE),
  );
  const { recover, stored, compare } = await refusal("sealed", current!, sent!);
  await recover("add");
  expect(Object.keys(JSON.parse((await stored())!))).toContain("encrypted_data");
  expect((await compare()).outlook.sides).toMatchObject({ onlyCurrent: { count: 1 }, onlyRefused: { count: 0 } });
});

test.each([
  ["damaged", stateText(2, { a: "two" }), { "content-md5": btoa("sixteen bytes ok") }],
  ["other-lineage", stateText(2, { a: "two" }, "another"), {}],
  ["unreadable", sealed(stateText(2, { a: "two" }), "a passphrase that is not known"), {}],
])("one that is %s cannot be stored", async (verdict, sent, headers) => {
  const { outlook, recover } = await refusal(verdict, stateText(1, { a: "one" }), sent, headers);
  expect(outlook).toMatchObject({ verdict, ways: [] });
  await expect(recover("replace", { forget: true })).rejects.toMatchObject({ code: "no-such-way" });
});

test("serials that two runs counted apart raise no warning", async () => {
  const { diff } = await refusal("apart", stateText(5, { a: "one" }), stateText(3, { b: "two" }));
  expect(diff?.notices).toEqual([]);
});

test("the first write of an app is recovered too", async () => {
  const sent = stateText(1, { a: "one" });
  const { outlook, recover, stored } = await refusal("first", null, sent);
  expect(outlook).toMatchObject({ verdict: "ahead", head: null });
  await recover("replace");
  expect(await stored()).toBe(sent);
});
