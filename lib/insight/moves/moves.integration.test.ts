import { setTimeout } from "node:timers/promises";
import { afterAll, beforeAll, expect, test } from "vitest";
import { writeStates } from "@/e2e/harness/estate";
import { startRuntime, type TestRuntime } from "@/e2e/harness/runtime";
import { rebuildIndex } from "@/lib/admin/operations/rebuild";
import { blameOf, historyOf, openBiography } from "@/lib/insight/blame/service";
import { resource, stateOf } from "@/lib/insight/estate/testing";
import { planOf } from "@/lib/review/plans/testing";
import { submitPlanByHint } from "@/lib/review/plans/upload";
import { submitReview } from "@/lib/review/plans/verdicts";
import { exchangesOf } from "./exchanges";
import { movesIn } from "./service";

let t: TestRuntime;

const vpc = (address, fields = {}) =>
  resource(address, { id: "vpc-0123456789abcdef0", cidr: "10.0.0.0/16", ...fields });
const role = (unique_id) =>
  resource("aws_iam_role.ci", { id: "ci", arn: "arn:aws:iam::111122223333:role/ci", unique_id });
const chart = (revision) => resource("helm_release.web", { id: "web", revision });

async function write(app, serial, ...resources) {
  await writeStates(t, app, stateOf({ lineage: app, serial }, resources));
  // Writes to two apps are ordered by their times.
  await setTimeout(3);
}

beforeAll(async () => {
  t = await startRuntime();
  await write("shop", 1, vpc("aws_vpc.main", { dns: false }), role("FIRST"));
  await write("shop", 2, vpc("aws_vpc.main", { dns: true }), role("FIRST"));
  await write("shop", 3);
  await write("network", 7, vpc("module.core.aws_vpc.this", { dns: true, timeouts: null }), role("SECOND"));
  await write(
    "network",
    8,
    vpc("module.core.aws_vpc.this", { dns: true, timeouts: null, name: "core" }),
    role("SECOND"),
  );
  await write("dev", 1, chart(9));
  await write("dev", 2);
  await write("prod", 1, chart(1));
  await t.sync();
});

afterAll(() => t.close());

async function story(app, key, as = t.admin) {
  const biography = await openBiography(as, (await t.app(`${app}.tfstate`)).id, key);
  const { items } = await historyOf(t.runtime, biography, { limit: 100 });
  const blame = await blameOf(t.runtime, biography);
  return {
    steps: items.map(({ action, version, app }) => `${app?.name ?? "here"} ${version.serial} ${action}`),
    blame: Object.fromEntries(
      blame.map(({ label, version, app }) => [label, `${app?.name ?? "here"} ${version.serial}`]),
    ),
  };
}

const FOLLOWED = ["here 8 update", "here 7 move", "shop 2 update", "shop 1 create"];

test("a resource is moved in both histories, and blame follows it", async () => {
  expect((await story("shop", "aws_vpc.main")).steps).toEqual(["here 3 move", "here 2 update", "here 1 create"]);
  const { steps, blame } = await story("network", "module.core.aws_vpc.this");
  expect(steps).toEqual(FOLLOWED);
  expect(blame).toMatchObject({ cidr: "shop 1", dns: "shop 2", name: "here 8" });
  const { headId } = await t.app("shop.tfstate");
  expect(exchangesOf(await movesIn(t.admin, [headId]), headId)).toMatchObject([
    {
      direction: "to",
      app: { name: "network" },
      resources: [{ here: "aws_vpc.main", there: "module.core.aws_vpc.this" }],
    },
  ]);
});

test("an object made again under its name, or one of that name elsewhere, did not move", async () => {
  expect((await story("shop", "aws_iam_role.ci")).steps[0]).toBe("here 3 delete");
  expect((await story("prod", "helm_release.web")).steps).toEqual(["here 1 create"]);
});

test("nothing is told of an app that the reader cannot see", async () => {
  const actor = {
    ...t.admin.actor,
    kind: "user",
    role: null,
    scopes: undefined,
    grants: [{ pattern: "network", role: "viewer" }],
  };
  const { steps, blame } = await story("network", "module.core.aws_vpc.this", { ...t.admin, actor });
  expect(steps).toEqual(["here 8 update", "here 7 create"]);
  expect(blame.cidr).toBe("here 7");
});

test("a rebuild finds the move again, also from instances stored before they had a recognition", async () => {
  await t.runtime.db.execute("update instances set recognition = null; update version_changes set object = null");
  await rebuildIndex(t.admin);
  await t.sync();
  expect((await story("network", "module.core.aws_vpc.this")).steps).toEqual(FOLLOWED);
});

test("what a plan destroyed did not move, though the same plan handed something else over", async () => {
  const [subnet, logs] = [{ id: "subnet-0123456789abcdef0" }, { id: "logs", arn: "arn:aws:s3:::logs" }];
  const both = [resource("aws_s3_bucket.logs", logs), resource("aws_subnet.a", subnet)];
  const leaving = (type, name, action, before) => ({
    ...{ address: `${type}.${name}`, mode: "managed", type, name },
    change: { actions: [action], before, after: null },
  });
  await write("whole", 1, ...both);
  await t.sync();
  const changes = [leaving("aws_s3_bucket", "logs", "delete", logs), leaving("aws_subnet", "a", "forget", subnet)];
  const stamp = { sha256: "a".repeat(64), lineage: "whole", serial: 1 };
  const { plan } = await submitPlanByHint(t.admin, { key: "whole.tfstate" }, planOf(changes), stamp);
  await submitReview(await t.person("reviewer"), plan.id, { revision: 1, verdict: "approve" });
  await write("whole", 2);
  await write("part", 1, ...both);
  await t.sync();
  const { headId } = await t.app("whole.tfstate");
  expect((await movesIn(t.admin, [headId])).map(({ from }) => from.address)).toEqual(["aws_subnet.a"]);
});
