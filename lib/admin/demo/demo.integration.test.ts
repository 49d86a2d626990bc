import { join } from "node:path";
import { expect } from "vitest";
import { projectRoot } from "@/e2e/harness/installation";
import { onPostgres } from "@/e2e/harness/on-postgres";
import { startRuntime } from "@/e2e/harness/runtime";
import { blameOf, openBiography } from "@/lib/insight/blame/service";
import { openChangeSet } from "@/lib/insight/change-sets/screen";
import { listAnomalies } from "@/lib/insight/estate/anomalies";
import { listOutputLinks, readersOfOutputs } from "@/lib/insight/estate/output-links";
import { getOverview } from "@/lib/insight/health/overview";
import { listTimeline } from "@/lib/insight/timeline/service";
import { getPlanProgress } from "@/lib/review/gate/read-reports";
import { getPlan, listPlans, loadPlanDiff } from "@/lib/review/plans/service";
import { seedDemo } from "./seed";
import { networkPlan, pullRequest, steps } from "./story";

// The package's test seeds the demo on the embedded database.
onPostgres("the demo gives each view something to show", async ({ onTestFinished }) => {
  const { runtime, admin, app, close } = await startRuntime();
  onTestFinished(close);
  await seedDemo(runtime, join(projectRoot, "fixtures"));

  const { items } = await listTimeline(admin, { limit: steps.length });
  const reviews = items.map(({ app, version: { review } }) => [
    app.name,
    review?.planTitle,
    review?.outcome,
    review?.aroundGate,
  ]);
  const outcomeOf = ({ title, error }) => (error ? "partly" : title ? "as-approved" : "unreviewed");
  expect(reviews.toReversed()).toEqual(steps.map((step) => [step.app, step.title ?? null, outcomeOf(step), false]));

  const { alarms } = await getOverview(admin, { q: "", path: "", all: false, page: 1 });
  expect(alarms.map(({ kind, first }) => `${first.map(({ app }) => app.name)} ${kind}`)).toEqual([
    "mailer failed",
    "invoices unreviewed",
    "thumbnails drifted",
  ]);

  const [failed] = (await listPlans(admin, { status: "failed", limit: 1 })).items;
  const { apply } = await getPlanProgress(admin, failed!.plan.id, { offset: 0, limit: 10 });
  expect(apply!.steps.map(({ key, state }) => `${key} ${state}`)).toEqual([
    "module.worker.aws_instance.worker failed",
    "module.worker.aws_sqs_queue.jobs done",
  ]);

  const [market] = (await listPlans(admin, { q: pullRequest.title, limit: 1 })).items;
  const { folded, state, details } = await openChangeSet(admin, market!.plan.changeSetId!, true);
  const odd = folded.changes.filter((change) => change.odd);
  expect([...new Set(odd.flatMap(({ shares }) => shares.map(({ planId }) => planId)))]).toEqual([
    state.plans.find(({ label }) => label === "checkout/fr")!.id,
  ]);
  expect(details[odd[0]!.id]!.code!.at).toMatchObject({ file: "modules/worker/main.tf" });
  expect(state.set.obstacles[0]!.message).toContain("conftest check failed for checkout/fr");
  expect(state.set.cost).not.toBeNull();

  const { id } = await app("network.tfstate");
  const blame = await blameOf(runtime, await openBiography(admin, id, "aws_ssm_parameter.vpn_shared_key"));
  const reviewOf = (name: string) => blame.find(({ label }) => label === name)?.version?.review;
  expect(reviewOf("value")).toMatchObject({ planTitle: "Rotate the VPN key", approvers: ["reviewer@example.com"] });
  expect(reviewOf("name")).toMatchObject({ planTitle: "Connect the office by VPN" });

  expect((await listOutputLinks(admin)).map(({ consumer, outdated }) => [consumer.name, outdated])).toEqual([
    ["shop-dev", []],
    ["shop-prod", ["vpn_shared_key"]],
  ]);

  const [pending] = (await listPlans(admin, { q: networkPlan.title, view: "active", limit: 1 })).items;
  expect(pending?.standing.status).toBe("open");
  const { outputs } = await loadPlanDiff(runtime, await getPlan(admin, pending!.plan.id), 1);
  const readers = await readersOfOutputs(
    admin,
    id,
    outputs.map(({ name }) => name),
  );
  expect(readers.map((reader) => `${reader.app.name} ${reader.outputs}`)).toEqual([
    "shop-dev edge_security_group_id",
    "shop-prod edge_security_group_id",
  ]);

  expect((await listAnomalies(admin)).map(({ kind }) => kind)).toContain("tainted");
});
