import { comparePlans } from "@/lib/diff/compare-plans";
import { diffJson } from "@/lib/diff/json";
import type { Diff } from "@/lib/diff/model";
import { diffStates } from "@/lib/diff/states";
import { diffMarkdown } from "@/lib/report/markdown";
import { diffText } from "@/lib/report/text";
import { maskPlanPair } from "@/lib/secrets/mask-plan";
import { maskStatePair } from "@/lib/secrets/mask-state";
import { type FormatOptions, maskingContext, nameOf, print, readInput } from "./input";

export async function runDiff(a: string, b: string, options: FormatOptions & { exitCode?: boolean }): Promise<number> {
  if (a === "-" && b === "-")
    throw new Error("Standard input can be only one of the two files. Give the other as a path.");
  const context = await maskingContext();
  const cache = new Map();
  const [before, after] = [await readInput(a, cache), await readInput(b, cache)];
  let diff: Diff;
  if (before.kind === "state" && after.kind === "state") diff = diffStates(...maskStatePair(before, after, context));
  else if (before.kind === "plan" && after.kind === "plan")
    diff = comparePlans(...maskPlanPair(before, after, context));
  else
    throw new Error(
      `${nameOf(a)} is a ${before.kind} and ${nameOf(b)} is a ${after.kind}. Give two states or two plans.`,
    );

  await print(
    { json: () => diffJson(diff), markdown: () => diffMarkdown(diff), text: (style) => diffText(diff, style) },
    options,
  );
  // Notices on states are about their headers; those on plans are about what applying them does.
  const differences = diff.changes.length + diff.outputs.length + (before.kind === "plan" ? diff.notices.length : 0);
  return options.exitCode && differences > 0 ? 1 : 0;
}
