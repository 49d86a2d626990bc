import { eq } from "drizzle-orm";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createBucket } from "@/e2e/harness/minio";
import { startRuntime, type TestRuntime } from "@/e2e/harness/runtime";
import { smallState } from "@/e2e/harness/states";
import { waitFor } from "@/e2e/harness/tools";
import { actorOfToken } from "@/lib/access/auth/token-actor";
import { createToken } from "@/lib/access/auth/tokens";
import { waiveCheck } from "@/lib/review/checks/waive";
import { finishApply } from "@/lib/review/gate/progress";
import { startApply } from "@/lib/review/gate/start";
import { deleteRule, saveRule } from "@/lib/review/plans/rules";
import { submitPlanByHint } from "@/lib/review/plans/upload";
import { submitReview } from "@/lib/review/plans/verdicts";
import { versions } from "@/lib/state/apps/tables";
import { confirmRollback, rollBack } from "@/lib/writes/rollback/service";
import { changeReport } from "./report";
import { detailsOf } from "./sentence";
import { listAudit } from "./service";

let world: TestRuntime;
let bucket: string;

beforeAll(async () => {
  const created = await createBucket();
  bucket = created.name;
  world = await startRuntime(created.env);
});
afterAll(() => world?.close());

async function store(key: string, serial: number) {
  await world.store.put(key, smallState(serial, { a: { attributes: { id: "a", size: serial } } }));
  await world.sync();
  return world.app(key);
}

function changeWith(app: string, wanted: (change) => boolean) {
  return waitFor("the change", async () => (await changeReport(world.admin, { app, limit: 9 })).items.find(wanted));
}

test("a rollback's approver is the operator who confirmed it", async () => {
  const rule = await saveRule(world.admin, { pattern: "paired", secondOperator: true });
  const [first, second] = [await store("paired.tfstate", 1), await store("paired.tfstate", 2)];
  const request = { to: first.headId!, expectedHead: second.headId, reason: "a bad apply" };
  const { id } = await rollBack(await world.person("operator", "first"), first.id, request);
  await confirmRollback(await world.person("operator", "second"), id);
  await deleteRule(world.admin, rule.id);
  expect(await changeWith(first.id, ({ outcome }) => outcome === "rollback")).toMatchObject({
    approvers: ["second@example.com"],
    approvals: [{ by: "second@example.com", at: expect.stringMatching(/Z$/) }],
    rollback: { id, to: "serial 1", restored: null, requestedBy: "first@example.com" },
    reason: "a bad apply",
    rule: { words: "1 approval; a second operator confirms a rollback" },
    writer: "first@example.com",
    writerKind: "user",
  });
});

test("an apply has its source, checks and the rule as it began, and is credited to the token that ran it", async () => {
  const key = "gated.tfstate";
  const app = await store(key, 1);
  const { token } = await createToken(world.admin, { name: "deploys", scopes: ["plan:apply"] });
  const pipeline = { ...world.admin, actor: (await actorOfToken(world.runtime, token))! };
  const change = { actions: ["update"], before: { id: "a", size: 1 }, after: { id: "a", size: 2 } };
  const resource_changes = [{ address: "thing.a", mode: "managed", type: "thing", name: "a", change }];
  const json = Buffer.from(JSON.stringify({ format_version: "1.2", resource_changes }));
  const stamp = { sha256: "a".repeat(64), lineage: "lineage-1", serial: 1 };
  const source = {
    commit: "abc1234",
    pullRequest: "https://git.example.com/a/b/pull/7",
    ciUrl: "https://ci.example.com/1",
  };
  const reports = [{ bytes: Buffer.from('[{"namespace":"main","successes":1,"failures":[{"msg":"too big"}]}]') }];
  const { plan } = await submitPlanByHint(world.admin, { key }, json, { ...stamp, ...source, reports });
  const reviewer = await world.person("admin", "reviewer");
  await waiveCheck(reviewer, plan.id, "conftest", { revision: 1, reason: "Agreed" });
  await submitReview(reviewer, plan.id, { revision: 1, verdict: "approve" });
  const rule = await saveRule(world.admin, { pattern: "gated", requireGate: true });
  const request = { ...stamp, backend: "s3", bucket, key, workspace: "default" };
  const { id } = await startApply(pipeline, plan.id, request, async () => json);
  await saveRule(world.admin, { pattern: "gated", approvals: 5 }, rule.id);
  const { headId } = await store(key, 2);
  await finishApply(pipeline, id, { exitCode: 0 });
  await world.sync();
  const writer = { who: "runner@host", operation: "OperationTypeApply" };
  await world.runtime.db.update(versions).set({ writer }).where(eq(versions.id, headId!));
  expect(await changeWith(app.id, ({ planId }) => planId === plan.id)).toMatchObject({
    ...source,
    approvals: [{ by: "reviewer@example.com", at: expect.stringMatching(/Z$/) }],
    rule: { approvals: 1, words: "1 approval; applied only by statehouse plan apply" },
    checks: [{ name: "conftest", status: "waived" }],
    waivers: [{ check: "conftest", by: "reviewer@example.com", reason: "Agreed" }],
    writer: "deploys",
    writerKind: "token",
    writerVerified: true,
    reportedWriter: "runner@host",
  });
  const [entry] = (await listAudit(world.admin, { app: app.id, action: "state.write", limit: 1 })).items;
  expect(detailsOf(entry!)).toMatchObject({ writer: "deploys", writerVerified: true });
});
