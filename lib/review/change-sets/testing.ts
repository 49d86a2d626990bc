/** A small estate whose apps read each other's outputs, and a pipeline that plans it, for the tests of change sets. */
import { createHash } from "node:crypto";
import { entry, stateWith } from "@/lib/core/diff/testing";
import type { Context } from "@/lib/platform/runtime/context";
import type { Storage } from "@/lib/platform/storage/port/storage";
import { passEmptyPlan } from "@/lib/review/gate/pass";
import { finishApply } from "@/lib/review/gate/progress";
import { startApply } from "@/lib/review/gate/start";
import type { PlanMeta } from "@/lib/review/plans/meta";
import type { PlanDetail } from "@/lib/review/plans/store";
import { bytesOf } from "@/lib/review/plans/testing";
import { submitPlanByHint } from "@/lib/review/plans/upload";
import { type ChangeSetJson, changeSetJson } from "./json";
import { getChangeSet } from "./service";
import { endSubmission, type Submission, type SubmittedSet, submission } from "./submission";
import { reviewChangeSet } from "./verdicts";

type Outputs = Record<string, string>;

export interface Stack {
  /** Of its one resource. */
  size: number;
  outputs?: Outputs;
  /** The apps that it reads through `terraform_remote_state`. */
  reads?: string[];
}

export interface Intent extends Partial<Stack> {
  /** More of the plan's JSON. */
  rest?: object;
}

export interface Planned extends PlanDetail {
  /** Goes through the gate, and stores the planned state unless it is told to fail. */
  apply(exitCode?: number): Promise<void>;
  /** The same file. */
  submitAgain(): Promise<PlanDetail>;
}

export interface Pipeline {
  store(name: string, stack: Stack): Promise<void>;
  submit(name: string, intent?: Intent, meta?: PlanMeta): Promise<Planned>;
  end(given?: Partial<Submission>, who?: Context): Promise<SubmittedSet>;
  read(who?: Context): Promise<ChangeSetJson>;
  /** All that they are shown. */
  approve(who: Context): Promise<ChangeSetJson>;
  /** By app, in order of apply. */
  statuses(): Promise<[string, string][]>;
  /** What later submits say of themselves. */
  origin: { repository?: string; ref: string; commit?: string };
}

export function commitHash(name: string): string {
  return createHash("sha1").update(name).digest("hex");
}

function outputChanges(before: Outputs = {}, after: Outputs = before): object {
  const actionOf = (name: string): string =>
    before[name] === after[name] ? "no-op" : !(name in before) ? "create" : name in after ? "update" : "delete";
  const names = Object.keys({ ...before, ...after });
  return Object.fromEntries(
    names.map((name) => [name, { actions: [actionOf(name)], before: before[name], after: after[name] }]),
  );
}

/** Its apps are `<folder>/<name>`, and its repository is its own. */
export function pipelineIn(folder: string, house: { admin: Context; store: Storage }, bucket: string): Pipeline {
  const { admin } = house;
  const stored = new Map<string, Stack & { serial: number }>();
  const keyOf = (name: string): string => `${folder}/${name}.tfstate`;
  let [setId, files] = ["", 0];

  function remoteState(name: string): object {
    const values = { backend: "s3", config: { bucket, key: keyOf(name) }, outputs: stored.get(name)?.outputs ?? {} };
    return {
      address: `data.terraform_remote_state.${name}`,
      mode: "data",
      type: "terraform_remote_state",
      name,
      values,
    };
  }

  const pipeline: Pipeline = {
    origin: { repository: `https://git.example.com/team/${folder}`, ref: "pull/7", commit: commitHash("first") },
    async store(name, stack) {
      const serial = (stored.get(name)?.serial ?? 0) + 1;
      stored.set(name, { ...stack, serial });
      const outputs = Object.fromEntries(
        Object.entries(stack.outputs ?? {}).map(([key, value]) => [key, { value, type: "string" }]),
      );
      const read = (stack.reads ?? []).map((other): [string, Record<string, unknown>] => [
        `data.terraform_remote_state.${other}`,
        { backend: "s3", config: { bucket, key: keyOf(other) } },
      ]);
      const state = stateWith([["box.a", { size: stack.size }], ...read], { serial, lineage: keyOf(name), outputs });
      await house.store.put(keyOf(name), bytesOf(state));
    },
    async submit(name, intent = {}, meta = {}) {
      if (!stored.has(name)) await pipeline.store(name, { size: 1 });
      const { serial, ...now } = stored.get(name) ?? { size: 1, serial: 0, outputs: undefined };
      const { size = now.size, outputs = now.outputs, reads = [] } = intent;
      const json = bytesOf({
        format_version: "1.2",
        resource_changes: [
          entry("box.a", { size: now.size }, { size }, size === now.size ? { actions: ["no-op"] } : {}),
        ],
        output_changes: outputChanges(now.outputs, outputs),
        prior_state: { values: { root_module: { resources: reads.map(remoteState) } } },
        ...intent.rest,
      });
      const key = keyOf(name);
      const file = { sha256: createHash("sha256").update(`${key} ${files++}`).digest("hex"), lineage: key, serial };
      const given = { ...pipeline.origin, ...file, ...meta };
      const submitAgain = (): Promise<PlanDetail> => submitPlanByHint(admin, { key }, Buffer.from(json), given);
      const detail = await submitAgain();
      setId = detail.plan.changeSetId ?? setId;
      async function apply(exitCode = 0): Promise<void> {
        if (detail.revision.noChanges) return void (await passEmptyPlan(admin, detail.plan.id, file.sha256));
        const request = { ...file, backend: "s3", bucket, key, workspace: "default" };
        const { id } = await startApply(admin, detail.plan.id, request, async () => Buffer.from(json));
        if (exitCode === 0) await pipeline.store(name, { size, outputs });
        await finishApply(admin, id, { exitCode });
      }
      return { ...detail, apply, submitAgain };
    },
    async end(given = {}, who = admin) {
      const set = await endSubmission(who, submission.parse({ ...pipeline.origin, complete: true, ...given }));
      setId = set.id;
      return set;
    },
    read: async (who = admin) => changeSetJson(who, await getChangeSet(who, setId)),
    async approve(who) {
      const { plans } = await pipeline.read(who);
      return changeSetJson(who, await reviewChangeSet(who, setId, { verdict: "approve", plans }));
    },
    statuses: async () =>
      (await pipeline.read()).plans.map(({ app, status }) => [app.name.slice(folder.length + 1), status]),
  };
  return pipeline;
}
