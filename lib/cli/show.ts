import { planJson, stateJson } from "@/lib/diff/json";
import { diffPlan } from "@/lib/diff/plans";
import { planMarkdown, stateMarkdown } from "@/lib/report/markdown";
import { planText, stateText } from "@/lib/report/text";
import { maskPlan } from "@/lib/secrets/mask-plan";
import { maskState } from "@/lib/secrets/mask-state";
import { type FormatOptions, loadInput, maskingContext, print, readInput } from "./input";

export async function runShow(file: string, options: FormatOptions): Promise<number> {
  const context = await maskingContext();
  const raw = readInput(file, await loadInput(file));
  if (raw.kind === "plan") {
    const plan = diffPlan(maskPlan(raw, context).plan);
    await print(
      { json: () => planJson(plan), markdown: () => planMarkdown(plan), text: (style) => planText(plan, style) },
      options,
    );
  } else {
    const { state } = maskState(raw, context);
    await print(
      { json: () => stateJson(state), markdown: () => stateMarkdown(state), text: (style) => stateText(state, style) },
      options,
    );
  }
  return 0;
}
