import { gzipSync } from "node:zlib";
import { objectKeyOf } from "@/lib/platform/storage/backends";
import type { BackendTarget } from "@/lib/platform/storage/port/target";
import { type OriginOptions, withDetected } from "../ci/defaults";
import { detectOrigin } from "../ci/detect";
import { printLine, say } from "../gate/output";
import { type GateOptions, loadSavedPlan, targetOf, withPrivateCopy } from "../gate/saved-plan";
import { chooseTool, withRunner } from "../gate/tool";
import { type Client, ClientError, createClient } from "../support/client";

const UPLOAD_TIMEOUT_MS = 600_000;

export interface SubmitOptions extends GateOptions, OriginOptions {
  markdown?: boolean;
  description?: string;
}

interface Submitted {
  id: string;
  url: string;
  revision: number;
  status: string;
}

interface AppHint {
  key?: string;
  source?: string;
  app?: string;
}

function hintFor(client: Client, target: BackendTarget): Promise<AppHint> | AppHint {
  if (target.name) return client.request<AppHint>("/applies/backend", { query: { name: target.name } });
  return { key: objectKeyOf(target), source: target.bucket };
}

function formOf(plan: Blob, fields: Record<string, unknown>): FormData {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) {
    if (value !== undefined) form.set(name, typeof value === "string" ? value : JSON.stringify(value));
  }
  form.set("plan", plan, "plan.json.gz");
  return form;
}

export async function runSubmit(file: string, options: SubmitOptions): Promise<number> {
  const origin = withDetected(options, await detectOrigin());
  const plan = await loadSavedPlan(file);
  const client = createClient();
  const tool = chooseTool(options.tool, plan.madeBy);
  const rendered = await withRunner(tool, (runner) => withPrivateCopy(plan, runner.show));
  const { app, description } = options;
  const { sha256, sourceDigest, sourceOutline, providers, lineage, serial } = plan;
  const meta = { sha256, sourceDigest, sourceOutline, providers, lineage, serial, description, ...origin };
  const packed = new Blob([gzipSync(rendered, { level: 1 })]);
  const upload = (hint: AppHint & Partial<BackendTarget>): Promise<Submitted> =>
    client.request("/plans", { body: formOf(packed, { ...meta, ...hint }), timeoutMs: UPLOAD_TIMEOUT_MS });

  // The backend in the file is surest. Failing that, --app alone or the lineage finds the app.
  const own = await hintFor(client, targetOf(plan, client.url));
  let submitted: Submitted | undefined;
  if (own.key) {
    const { backend, lockStore } = plan.target;
    submitted = await upload({ ...own, app, backend, lockStore }).catch((error: unknown) => {
      if (error instanceof ClientError && error.status === 404 && (app || lineage)) return undefined;
      throw error;
    });
  }
  if (!submitted) {
    submitted = await upload({ app });
    say("The backend in this plan file is not the app's, so it can be reviewed, but `plan apply` will refuse it.");
  }

  if (options.json) printLine(JSON.stringify(submitted, null, 2));
  else if (options.markdown) {
    // From the server, which knows the secrets of the app's history as well as this file's.
    const query = { revision: submitted.revision };
    const { markdown } = await client.request<{ markdown: string }>(`/plans/${submitted.id}/summary`, { query });
    printLine(markdown.trimEnd());
  } else {
    say(`Submitted revision ${submitted.revision} (${submitted.status}).`);
    printLine(submitted.url);
  }
  return 0;
}
