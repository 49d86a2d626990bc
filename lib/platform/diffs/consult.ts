/** Work on a diff's rows: done on the spot for a small diff, and for a large one by a worker that keeps it open. */
import { LRUCache } from "lru-cache";
import type { Diff } from "@/lib/core/diff/model";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { Task } from "@/lib/platform/workers/task";
import { type DiffSource, openPassedDiff, sourceOf } from "./large";

interface Request<Kind, Input> {
  /** The diff itself, the name of one that the worker may have open, or all that it needs to open it. */
  of: { diff: Kind } | Pick<DiffSource, "name"> | DiffSource;
  input: Input;
}

/** Undefined if the worker does not have the diff open. */
type Reply<Result> = { result: Result } | undefined;

const opened = new LRUCache<string, Diff>({ max: 3, ttl: 60_000, updateAgeOnGet: true, ttlAutopurge: true });

function open(source: Pick<DiffSource, "name"> | DiffSource): Diff | undefined {
  if (!opened.has(source.name) && "packed" in source) opened.set(source.name, openPassedDiff(source));
  return opened.get(source.name);
}

/** Makes a task for `consult`. */
export function overDiff<Kind extends Diff, Input, Result>(
  work: (diff: Kind, input: Input) => Result,
): (request: Request<Kind, Input>) => Reply<Result> {
  return ({ of, input }) => {
    const diff = "diff" in of ? of.diff : (open(of) as Kind | undefined);
    return diff && { result: work(diff, input) };
  };
}

export async function consult<Kind extends Diff, Input, Result>(
  { workers }: Pick<Runtime, "workers">,
  task: Task<Request<Kind, Input>, Reply<Result>>,
  diff: NoInfer<Kind>,
  input: NoInfer<Input>,
): Promise<Result> {
  const source = sourceOf(diff);
  const reply = source
    ? ((await workers.viewer(task, { of: { name: source.name }, input })) ??
      (await workers.viewer(task, { of: source, input })))
    : (task.work as ReturnType<typeof overDiff<Kind, Input, Result>>)({ of: { diff }, input });
  if (!reply) throw new Error("The worker did not open the diff that it was given.");
  return reply.result;
}
