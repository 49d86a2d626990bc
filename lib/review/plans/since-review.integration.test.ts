import { afterAll, expect, test } from "vitest";
import { startRuntime } from "@/e2e/harness/runtime";
import { entry } from "@/lib/core/diff/testing";
import { comparePlanRevisions } from "./compare";
import { planOf, resize, setUpReviews } from "./testing";
import { addRevision } from "./upload";
import { markViewed } from "./viewed";

const house = await startRuntime();
const { author, first, store, submit, approve, open } = await setUpReviews(house);

afterAll(() => house.close());

const created = (name) => ({ address: `box.${name}`, change: { actions: ["create"], after: { size: 1 } } });

function provisioning({ size = 2, command = { constant_value: "echo one" }, how = "gently" } = {}) {
  const resources = [{ address: "box.job", provisioners: [{ type: "local-exec", expressions: { command } }] }];
  return planOf([entry("box.a", { size: 1 }, { size }), created("job"), created("same")], {
    variables: { how: { value: how } },
    configuration: { root_module: { resources, variables: { how: {} } } },
  });
}

const source = (digest) => ({
  sourceDigest: digest.repeat(64),
  sourceOutline: [
    { block: "box.job", name: "provisioner", digest: "same", uses: ["local.run "] },
    { block: "local.run", name: "", digest, uses: [] },
  ],
});
const command = { references: ["var.how"] };

test.each([
  ["command", [{}], [{ command: { constant_value: "echo two" } }], "its provisioner differs"],
  ["variable", [{ command }], [{ command, how: "roughly" }], "uses var.how"],
  ["local", [{}, source("a")], [{}, source("b")], "uses local.run"],
])("a provisioner's %s is shown beside a changed value, and clears its mark", async (what, before, after, note) => {
  const id = await submit(`${what}.tfstate`, provisioning(before[0]), before[1]);
  await markViewed(first, id, { revision: 1, keys: ["box.job", "box.same"], viewed: true });
  await approve(first, id);
  await addRevision(author, id, provisioning({ ...after[0], size: 3 }), after[1]);
  const { changes } = await comparePlanRevisions(first, id, {});
  expect(changes).toMatchObject([{ key: "box.a" }, { key: "box.job", notes: [expect.stringContaining(note)] }]);
  expect(await open(first, id)).toMatchObject({ reading: { since: 1 }, viewed: ["box.same"] });
});

test("other provider versions lapse an approval and are shown; one given without them survives learning them", async () => {
  const id = await submit("providers.tfstate");
  await approve(first, id);
  const statusWith = async (version) => {
    const meta = version ? { providers: JSON.stringify({ "example.com/acme/box": version }) } : {};
    return (await addRevision(author, id, resize(2), meta)).standing.status;
  };
  expect([await statusWith("1.0.0"), await statusWith(), await statusWith("2.0.0")]).toEqual([
    "approved",
    "approved",
    "open",
  ]);
  for (const since of [1, 2]) {
    expect((await comparePlanRevisions(first, id, { since })).notices).toMatchObject([
      { code: "providers-differ", message: expect.stringContaining("example.com/acme/box from 1.0.0 to 2.0.0") },
    ]);
  }
});

test("another base, another source, and a revision in between are each given as the reason", async () => {
  const id = await submit("reasons.tfstate", resize(2), { sourceDigest: "a".repeat(64) });
  await addRevision(author, id, resize(3), { sourceDigest: "b".repeat(64) });
  const messages = async (since) =>
    (await comparePlanRevisions(first, id, { since })).notices.map(({ message }) => message);
  expect(await messages(1)).toEqual([expect.stringContaining("source differs")]);
  await addRevision(author, id, resize(2));
  expect(await messages(1)).toEqual([expect.stringContaining("A revision between them differed")]);
  await store("reasons.tfstate", 2);
  await addRevision(author, id, resize(2));
  expect(await messages(3)).toEqual([expect.stringContaining("planned on serial 1, and revision 4 on serial 2")]);
});
