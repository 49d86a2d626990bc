/** What a plan file tells of a drift check, and its JSON does not. Only names are sent. */
import type { Access, Expression } from "@/lib/core/source/expression";
import { keyOf } from "@/lib/core/source/expression";
import { type Block, lifecycleArgument, modulesUnder } from "@/lib/core/source/modules";
import { readSource } from "@/lib/core/source/read-source";
import type { Path } from "@/lib/core/terraform/value";
import type { Lifecycles } from "@/lib/review/drift/reading/configured";
import type { FromFile } from "@/lib/review/drift/reading/read-check";
import type { PlanFile } from "../gate/plan-file";

function stepOf(step: Access): string | undefined {
  if (typeof step === "string") return step;
  return step.kind === "literal" ? step.text : undefined;
}

/** None for what cannot be read, which then ignores nothing. */
function pathsIn(expression: Expression): Path[] {
  if (expression.kind === "tuple") return expression.items.flatMap(pathsIn);
  if (expression.kind === "name") return [[expression.name]];
  if (expression.kind === "literal") return [expression.text.split(".")];
  if (expression.kind !== "access") return [];
  const steps = expression.steps.flatMap((step) => stepOf(step) ?? []);
  return steps.length < expression.steps.length ? [] : pathsIn(expression.of).map((start) => [...start, ...steps]);
}

function lifecycleOf(block: Block): Lifecycles[string] {
  const value = lifecycleArgument(block, "ignore_changes")?.value;
  const ignored = value?.kind === "name" && value.name === "all" ? [[]] : value ? pathsIn(value) : [];
  const dynamic = block.body.entries.flatMap((entry) =>
    entry.value.kind === "blocks" && entry.value.blocks.some((one) => one.dynamic) ? (keyOf(entry) ?? []) : [],
  );
  return { ignored, dynamic };
}

export function lifecyclesIn(files: PlanFile["files"]): Lifecycles {
  const root = readSource(
    files.map(({ module, name, bytes }) => ({
      module,
      name,
      text: new TextDecoder().decode(bytes),
      file: { file: name },
    })),
  );
  const blocks = modulesUnder(root).flatMap(({ prefix, blocks }) =>
    [...blocks.values()]
      .filter(({ kind }) => kind === "resource")
      .map((block) => [prefix + block.name, lifecycleOf(block)] as const),
  );
  return Object.fromEntries(blocks.filter(([, { ignored, dynamic }]) => ignored.length + dynamic.length > 0));
}

/** A plan does not record whether it refreshed, but a job's variables may say. */
export function fromEnvironment(env: Record<string, string | undefined>): FromFile {
  const options = `${env.TF_CLI_ARGS ?? ""} ${env.TF_CLI_ARGS_plan ?? ""}`;
  return /(^|[\s"'])--?refresh=["']?(false|f|0)\b/i.test(options) ? { refreshed: false } : {};
}

export function fromFile({ mode, targeted, files }: PlanFile): FromFile {
  try {
    return { mode, targeted, lifecycles: lifecyclesIn(files) };
  } catch {
    // The check is still worth having, and then counts what `ignore_changes` would have set aside.
    return { mode, targeted };
  }
}
