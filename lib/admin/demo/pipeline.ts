/** Does for the sample files what `statehouse plan` does in CI, since the demo has no Terraform to run. */

import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { type ApplyError, LETTERS } from "@/lib/core/applies/model";
import { traceSource } from "@/lib/core/secrets/mask-plan";
import { hasAction } from "@/lib/core/secrets/meaning";
import { NO_KNOWLEDGE } from "@/lib/core/secrets/model";
import { readSource, type SourceFile } from "@/lib/core/source/read-source";
import { readPlan } from "@/lib/core/terraform/read";
import { DEFAULT_WORKSPACE } from "@/lib/core/terraform/workspace";
import type { Context } from "@/lib/platform/runtime/context";

import { type ApplyReport, finishApply } from "@/lib/review/gate/progress";
import { startApply } from "@/lib/review/gate/start";
import type { PlanMeta } from "@/lib/review/plans/meta";
import { submitPlanByHint } from "@/lib/review/plans/upload";
import type { Samples } from "./samples";
import { storeState } from "./store";
import type { Step } from "./story";

export interface Submitted {
  planId: string;
  appId: string;
  plan: Buffer;
  file: { sha256: string; lineage: string; serial: number };
}

/** Each module of the samples is in `modules/`, under the name that calls it. */
function sourceFilesIn(folder: string): SourceFile[] {
  const modules = existsSync(join(folder, "modules")) ? readdirSync(join(folder, "modules")) : [];
  return ["", ...modules].flatMap((module) => {
    const inner = module && `modules/${module}`;
    return readdirSync(join(folder, inner))
      .filter((name) => name.endsWith(".tf"))
      .map((name) => ({
        module,
        name,
        text: readFileSync(join(folder, inner, name), "utf8"),
        file: { file: posix.join(inner, name) },
      }));
  });
}

function reportOf(plan: Buffer, error: ApplyError | undefined): ApplyReport {
  const addresses = readPlan(plan)
    .changes.filter(hasAction)
    .map(({ address }) => address);
  const states = addresses.map((address) => (address === error?.address ? LETTERS.failed : LETTERS.done)).join("");
  const progress = { sequence: 1, states, running: [] };
  if (!error) return { exitCode: 0, progress };
  return { exitCode: 1, progress, errors: [{ ...error, change: states.indexOf(LETTERS.failed) }], errorCount: 1 };
}

export class Pipeline {
  /** What a plan file would say of the state that it was made on. */
  private readonly heads = new Map<string, { lineage: string; serial: number }>();

  constructor(
    private readonly context: Context,
    private readonly samples: Samples,
  ) {}

  private traceOf(plan: Buffer, folder: string): string {
    const masking = { hasher: this.context.runtime.hasher, rules: { mask: [], exempt: [] }, knowledge: NO_KNOWLEDGE };
    return JSON.stringify(traceSource(readPlan(plan), masking, readSource(sourceFilesIn(folder)), DEFAULT_WORKSPACE));
  }

  async submit(app: string, name: string, meta: PlanMeta): Promise<Submitted> {
    const plan = this.samples.plan(app, name);
    const sha256 = createHash("sha256").update(plan).digest("hex");
    const file = { sha256, ...(this.heads.get(app) ?? { lineage: "", serial: 0 }) };
    const folder = this.samples.configuration(app, name);
    const given = {
      author: "operator@example.com",
      sourceTrace: folder && this.traceOf(plan, folder),
      ...file,
      ...meta,
    };
    const { plan: row } = await submitPlanByHint(this.context, { key: `${app}.tfstate` }, plan, given);
    return { planId: row.id, appId: row.appId, plan, file };
  }

  async write({ app, file, daysAgo, byHand }: Step): Promise<void> {
    const bytes = this.samples.state(app, file);
    const { lineage, serial } = JSON.parse(bytes.toString()) as { lineage: string; serial: number };
    await storeState(this.context.runtime, { key: `${app}.tfstate`, bytes, daysAgo, byHand });
    this.heads.set(app, { lineage, serial });
  }

  async apply({ planId, plan, file }: Submitted, step: Step): Promise<void> {
    const request = { ...file, backend: "http", name: step.app, workspace: DEFAULT_WORKSPACE };
    const { id } = await startApply(this.context, planId, request, async () => plan);
    await this.write(step);
    await finishApply(this.context, id, reportOf(plan, step.error));
  }
}
