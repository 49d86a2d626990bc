import { expect, test } from "vitest";
import {
  first,
  house,
  operator,
  refused,
  restored,
  second,
  sources,
  store,
  useInstallation,
} from "@/e2e/harness/rollbacks";
import { actorOfToken } from "@/lib/access/auth/authenticate";
import { createToken, revokeToken } from "@/lib/access/auth/tokens";
import { updateUser } from "@/lib/admin/people/users";
import type { Context } from "@/lib/platform/runtime/context";
import { saveRule } from "@/lib/review/plans/rules";
import { cancelRollback, confirmRollback, listRollbacks } from "./service";
import { stateText } from "./testing";

useInstallation();

test("a second operator must be another person, and their confirmation checks the head again", async () => {
  await saveRule(house.admin, { pattern: "guarded*", secondOperator: true });
  const colleague = await house.person("operator", "second-operator");
  const app = await store([first, second], sources.plain, "guarded");
  const cancelled = await cancelRollback(colleague, (await app.rollBack()).id);
  await expect(confirmRollback(colleague, cancelled.id)).rejects.toMatchObject(refused("not-awaiting"));
  const { id, status } = await app.rollBack();
  expect([status, await app.text()]).toEqual(["awaiting", second]);
  await expect(app.rollBack()).rejects.toMatchObject(refused("already-requested"));
  for (const context of [operator, house.admin, await house.person("viewer")])
    await expect(confirmRollback(context, id)).rejects.toMatchObject({ status: 403 });
  const { versionId } = await confirmRollback(colleague, id);
  expect(await app.text()).toBe(restored);

  const undo = await app.rollBack({ to: app.ids[1], expectedHead: versionId });
  expect(await listRollbacks(colleague, { app: app.id, open: true })).toMatchObject([{ id: undo.id }]);
  await sources.plain.storage.put(app.key, Buffer.from(stateText(4, {})));
  await expect(confirmRollback(colleague, undo.id)).rejects.toMatchObject(refused("head-changed"));
  expect(await listRollbacks(colleague, { app: app.id, open: true })).toEqual([]);
});

test("a request cannot be confirmed once its requester is disabled, demoted or revoked", async () => {
  await saveRule(house.admin, { pattern: "paired*", secondOperator: true });
  const leaver = await house.person("operator", "leaver");
  const { id: tokenId, token } = await createToken(house.admin, { name: "pipeline", scopes: ["view", "rollback"] });
  const pipeline = { ...operator, actor: (await actorOfToken(house.runtime, token))! };
  const ask = async (context: Context) =>
    (await (await store([first, second], sources.plain, "paired")).rollBack({}, context)).id;
  for (const context of [pipeline, house.admin])
    expect(await confirmRollback(operator, await ask(context))).toMatchObject({ status: "done" });
  const [ofPerson, ofToken] = [await ask(leaver), await ask(pipeline)];
  for (const [id, withdraw] of [
    [ofPerson, () => updateUser(house.admin, leaver.actor.id, { disabled: true })],
    [ofPerson, () => updateUser(house.admin, leaver.actor.id, { disabled: false, role: "viewer" })],
    [ofToken, () => revokeToken(house.admin, tokenId)],
  ] as const) {
    await withdraw();
    await expect(confirmRollback(operator, id)).rejects.toThrow("may no longer roll this app back");
  }
});
