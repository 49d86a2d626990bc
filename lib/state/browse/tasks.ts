import { objectKey } from "@/lib/core/diff/model";
import { type Excerpt, excerptOf } from "@/lib/core/diff-view/excerpt";
import { outputJson, resourceJson } from "@/lib/core/report/json";
import type { Instance, Output } from "@/lib/core/terraform/model";
import { toShown } from "@/lib/core/terraform/shown";
import { mapOf, type Path, type Shown, type Value, valueAt } from "@/lib/core/terraform/value";
import { encodeJson } from "@/lib/platform/http/encoded";
import { type PageQuery, slicePage } from "@/lib/platform/http/paging";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { defineTasks, type Task } from "@/lib/platform/workers/task";
import { parseInstance } from "@/lib/state/apps/instance-rows";

export interface ShownResource
  extends Pick<Instance, "address" | "deposed" | "type" | "mode" | "provider" | "tainted" | "dependencies"> {
  key: string;
  attributes: Excerpt;
  identity?: Shown;
}

/** Without `from`, the start of the value. */
export interface Piece {
  path: Path;
  from?: number;
}

function resourceToShow(body: string): ShownResource {
  const instance = parseInstance(body);
  const { address, deposed, type, mode, provider, tainted, dependencies, identity } = instance;
  const attributes = excerptOf(toShown(instance.attributes));
  const shown = { attributes, identity: identity === undefined ? undefined : toShown(identity) };
  return { key: objectKey(instance), address, deposed, type, mode, provider, tainted, dependencies, ...shown };
}

function pieceOf(root: Value, { path, from }: Piece): Excerpt | null {
  const value = valueAt(root, path);
  return value === undefined ? null : excerptOf(toShown(value), path, from);
}

function pieceOfResource({ json, ...piece }: Piece & { json: string }): Excerpt | null {
  return pieceOf(parseInstance(json).attributes, piece);
}

/** A path starts with an output's name. */
function pieceOfOutputs({ json, ...piece }: Piece & { json: string }): Excerpt | null {
  return pieceOf(mapOf((JSON.parse(json) as Output[]).map(({ name, value }) => [name, value])), piece);
}

function writeResourcesJson({ bodies, next }: { bodies: string[]; next: string | null }): Uint8Array {
  return encodeJson({ items: bodies.map((body) => resourceJson(parseInstance(body))), next });
}

function writeOutputsJson({ json, query }: { json: string; query: PageQuery }): Uint8Array {
  const { items, next } = slicePage(JSON.parse(json) as Output[], query);
  return encodeJson({ items: items.map(outputJson), next });
}

export const browseTasks = defineTasks({
  resourceToShow,
  pieceOfResource,
  pieceOfOutputs,
  writeResourcesJson,
  writeOutputsJson,
});

/** In characters of JSON. Less is read in a few milliseconds, which is sooner than a busy worker would. */
const LARGE = 500_000;

/** Runs one of `browseTasks`: in a worker if what it reads is large. */
export async function runBySize<Input, Result>(
  { workers }: Pick<Runtime, "workers">,
  task: Task<Input, Result>,
  input: NoInfer<Input>,
  size: number,
): Promise<Result> {
  return size > LARGE ? workers.run(task, input) : (task.work as (input: Input) => Result)(input);
}
