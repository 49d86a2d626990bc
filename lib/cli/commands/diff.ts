import { comparePlans } from "@/lib/core/diff/compare-plans";
import type { Diff } from "@/lib/core/diff/model";
import { diffStates } from "@/lib/core/diff/states";
import { diffJson } from "@/lib/core/report/json";
import { diffMarkdown } from "@/lib/core/report/markdown";
import { diffText } from "@/lib/core/report/text";
import { maskPlanPair } from "@/lib/core/secrets/mask-plan";
import { maskStatePair } from "@/lib/core/secrets/mask-state";
import type { MaskingContext } from "@/lib/core/secrets/model";
import { withStatePair } from "@/lib/core/terraform/read-pair";
import { type FormatOptions, loadInput, maskingContext, nameOf, print, readInput } from "../support/input";

function compare(
  a: string,
  b: string,
  bytes: [Buffer, Buffer],
  context: MaskingContext,
): { kind: "state" | "plan"; diff: Diff } {
  const { schemas } = context.rules;
  const masked = withStatePair(...bytes, ({ before, after, shared }) => maskStatePair(before, after, context, shared));
  if (masked) return { kind: "state", diff: diffStates(...masked, { schemas }) };
  const [before, after] = [readInput(a, bytes[0]), readInput(b, bytes[1])];
  if (before.kind === "state" && after.kind === "state")
    return { kind: "state", diff: diffStates(...maskStatePair(before, after, context), { schemas }) };
  if (before.kind === "plan" && after.kind === "plan")
    return { kind: "plan", diff: comparePlans(...maskPlanPair(before, after, context), schemas) };
  throw new Error(
    `${nameOf(a)} is a ${before.kind} and ${nameOf(b)} is a ${after.kind}. Give two states or two plans.`,
  );
}

export async function runDiff(a: string, b: string, options: FormatOptions & { exitCode?: boolean }): Promise<number> {
  if (a === "-" && b === "-")
    throw new Error("Standard input can be only one of the two files. Give the other as a path.");
  const context = await maskingContext();
  const { kind, diff } = compare(a, b, [await loadInput(a), await loadInput(b)], context);
  await print(
    { json: () => diffJson(diff), markdown: () => diffMarkdown(diff), text: (style) => diffText(diff, style) },
    options,
  );
  // Notices on states are about their headers; those on plans are about what applying them does.
  const differences = diff.changes.length + diff.outputs.length + (kind === "plan" ? diff.notices.length : 0);
  return options.exitCode && differences > 0 ? 1 : 0;
}
