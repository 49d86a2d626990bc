import { afterAll, expect, test } from "vitest";
import { startRuntime } from "@/e2e/harness/runtime";
import { editOf } from "@/lib/core/types/edit";
import { getUser } from "./directory";
import { createGrant } from "./grants";
import { updateUser, userChanges } from "./users";

const house = await startRuntime();
const { admin } = house;
const conflict = { status: 409, code: "edit-conflict" };

afterAll(() => house.close());

test("a form that was loaded earlier gives back nothing that was taken away since", async () => {
  await house.person("admin", "remaining");
  const { id } = (await house.person("admin", "demoted")).actor;
  await updateUser(admin, id, { scopes: ["reveal"] });
  const { name, role, scopes } = await getUser(admin, id);
  const loaded = { name, role, scopes };
  const save = (typed: Partial<typeof loaded>) =>
    updateUser(admin, id, userChanges.parse(editOf(loaded, { ...loaded, ...typed })));
  await updateUser(admin, id, { role: "viewer", scopes: [] });

  await save({ name: "Renamed" });
  await expect(save({ name: "Renamed", role: "operator" })).rejects.toMatchObject(conflict);
  await save({ role: "viewer" });
  await expect(updateUser(admin, id, { name: "Other", expected: { role } })).rejects.toMatchObject(conflict);
  expect(await getUser(admin, id)).toMatchObject({ name: "Renamed", role: "viewer", scopes: [] });
});

test("of two edits that are made together from one reading, one is refused", async () => {
  const { id } = (await house.person("viewer", "contested")).actor;
  const edits = (["reviewer", "operator"] as const).map((role) =>
    updateUser(admin, id, { role, expected: { role: "viewer" } }),
  );
  expect((await Promise.allSettled(edits)).map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
});

test("a grant does not replace one that its giver has not seen", async () => {
  const grant = { userId: (await house.person("viewer", "granted")).actor.id, pattern: "shop-*" };
  await createGrant(admin, { ...grant, role: "viewer", expected: { role: null } });
  const unaware = createGrant(admin, { ...grant, role: "operator", expected: { role: null } });
  await expect(unaware).rejects.toMatchObject(conflict);
  expect((await getUser(admin, grant.userId)).grants).toMatchObject([{ role: "viewer" }]);
  await createGrant(admin, { ...grant, role: "operator", expected: { role: "viewer" } });
  expect((await getUser(admin, grant.userId)).grants).toMatchObject([{ role: "operator" }]);
});
