/** The sample estate's files. The network's last two changes are derived, so that its outputs move under their readers. */

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import type { GivenReport } from "@/lib/review/plans/check-tasks";

export interface Samples {
  state(app: string, file: string): Buffer;
  plan(app: string, file: string): Buffer;
  /** For a worker's plan, which alone has any. */
  reports(app: string): GivenReport[];
  /** The folder of the configuration that made a plan, where it was kept. */
  configuration(app: string, file: string): string | undefined;
}

type Fields = Record<string, unknown>;

interface SampleChange extends Fields {
  after: Fields | string | null;
}

interface SamplePlan {
  resource_changes: { address: string; change: SampleChange }[];
  output_changes: Record<string, SampleChange>;
}

function rotated(text: string): string {
  return text.replaceAll("CANARY-vpn-1", "CANARY-vpn-2");
}

/** The plan after this one. `changeOf` is given each object or output as this one leaves it. */
function nextPlan(text: string, changeOf: (name: string, before: SampleChange["after"]) => Fields | undefined): string {
  const plan = JSON.parse(text) as SamplePlan;
  const next = (name: string, change: SampleChange): SampleChange => ({
    ...change,
    actions: ["no-op"],
    before: change.after,
    before_sensitive: change.after_sensitive,
    ...changeOf(name, change.after),
  });
  return JSON.stringify({
    ...plan,
    ...{ prior_state: undefined, planned_values: undefined, resource_drift: undefined },
    resource_changes: plan.resource_changes
      .filter(({ change }) => change.after !== null)
      .map((object) => ({ ...object, change: next(object.address, object.change) })),
    output_changes: Object.fromEntries(
      Object.entries(plan.output_changes).map(([name, change]) => [name, next(name, change)]),
    ),
  });
}

function rotateKey(name: string, before: SampleChange["after"]): Fields | undefined {
  if (!name.endsWith("vpn_shared_key")) return undefined;
  return { actions: ["update"], after: JSON.parse(rotated(JSON.stringify(before))) };
}

function replaceEdgeGroup(name: string, before: SampleChange["after"]): Fields | undefined {
  if (name === "edge_security_group_id") return { actions: ["update"], after: undefined, after_unknown: true };
  if (name !== "aws_security_group.edge") return undefined;
  return {
    actions: ["delete", "create"],
    after: { ...(before as Fields), description: "Public load balancers, HTTPS only", id: undefined, arn: undefined },
    after_unknown: { id: true, arn: true },
    after_identity: undefined,
    replace_paths: [["description"]],
  };
}

/** With the date of its recording, a plan would be stale and a drift check overdue. */
function plannedNow(plan: Buffer): Buffer {
  return Buffer.from(JSON.stringify({ ...JSON.parse(plan.toString()), timestamp: new Date().toISOString() }));
}

/** `folder` holds `estate` and `demo`, as `fixtures` does. */
export function openSamples(folder: string): Samples {
  const estate = join(folder, "estate");
  const read = (path: string): string => readFileSync(join(estate, path), "utf8");
  const network = JSON.parse(rotated(read("network/states/04.tfstate"))) as { serial: number };
  const lastPlan = read("network/plans/04.plan.json");
  const derived: Record<string, string> = {
    "network/plans/05.plan.json": nextPlan(lastPlan, rotateKey),
    "network/states/05.tfstate": JSON.stringify({ ...network, serial: network.serial + 1 }, null, 2),
    "network/plans/pending.plan.json": nextPlan(rotated(lastPlan), replaceEdgeGroup),
    // Dev is applied after the rotation and production is not, which leaves production out of date.
    "shop-dev/plans/04.plan.json": rotated(read("shop-dev/plans/04.plan.json")),
    "shop-dev/states/04.tfstate": rotated(read("shop-dev/states/04.tfstate")),
  };
  const bytesOf = (path: string): Buffer => Buffer.from(derived[path] ?? read(path));
  const isWorker = (app: string): boolean => !existsSync(join(estate, app));
  const recorded = (app: string, name: string): Buffer =>
    gunzipSync(readFileSync(join(folder, "demo/recorded", `${app.replace("/", "-")}.${name}.gz`)));
  return {
    state: (app, file) => (isWorker(app) ? recorded(app, `${file}.tfstate`) : bytesOf(`${app}/states/${file}.tfstate`)),
    plan: (app, file) =>
      plannedNow(isWorker(app) ? recorded(app, `${file}.plan.json`) : bytesOf(`${app}/plans/${file}.plan.json`)),
    reports: (app) => [
      { bytes: recorded(app, "conftest.json") },
      { bytes: readFileSync(join(folder, "demo/infracost.json")) },
    ],
    configuration(app, file) {
      if (isWorker(app)) return file === "02" ? join(folder, "demo/hcl") : undefined;
      return file.startsWith("pending-") ? join(estate, app, `hcl-${file}`) : undefined;
    },
  };
}
