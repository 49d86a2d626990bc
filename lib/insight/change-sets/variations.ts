/** Shows what was allowed for in a folded change. */
import type { AttributeChange } from "@/lib/core/diff/model";
import { clipText } from "@/lib/core/diff-view/clip";
import type { Item } from "@/lib/core/diff-view/items";
import { groupBy } from "@/lib/core/lists/group-by";
import { stringifyExact, toPlain } from "@/lib/core/terraform/shown";
import { isUnknown, type Shown, UNKNOWN_TEXT } from "@/lib/core/terraform/value";
import type { FoldedChange, Variation } from "./model";
import { tellingRows } from "./signature";

const MOST_VARIATIONS = 6;
const MOST_VALUES = 12;
const LONGEST_VALUE = 160;
const CONTEXT = 30;

function textOf(value: Shown): string {
  if (isUnknown(value)) return UNKNOWN_TEXT;
  return typeof value === "object" ? stringifyExact(toPlain(value)) : JSON.stringify(value);
}

function rowText({ before, after }: AttributeChange): string {
  return [before, after].flatMap((side) => (side === undefined ? [] : textOf(side))).join(" → ");
}

type Fact = [label: string, text: string];

/** Changes with one signature give the same facts, in the same order. */
function factsOf({ change }: Item): Fact[] {
  return [
    ["Moved from", change.previousAddress ?? ""],
    ["Imported by the id", change.importing === undefined ? "" : textOf(change.importing)],
    ["Notes", change.notes.join(" ")],
    ...tellingRows(change).map((row): Fact => [row.label, rowText(row)]),
  ];
}

/** Long texts are shown from just before the first place where they differ. */
function excerpts(values: Variation["values"]): Variation["values"] {
  const first = values[0]?.text ?? "";
  const isLong = values.some(({ text }) => text.length > LONGEST_VALUE);
  let common = 0;
  while (isLong && common < first.length && values.every(({ text }) => text[common] === first[common])) common++;
  const start = Math.max(0, common - CONTEXT);
  return values.map(({ text, planId }) => ({
    planId,
    text: (start > 0 ? "…" : "") + clipText(text.slice(start), LONGEST_VALUE),
  }));
}

export function variationsOf(
  shares: readonly { planId: string; items: Item[] }[],
): Pick<FoldedChange, "variations" | "otherVariations"> {
  const all = shares.flatMap(({ planId, items }) => items.map((item) => ({ planId, facts: factsOf(item) })));
  const resources = shares.map(({ planId, items }) => ({
    planId,
    text: items.map(({ change }) => change.key).join(", "),
  }));
  const ofFacts = (all.length > 1 ? (all[0]?.facts ?? []) : []).map(([label], position) => ({
    label,
    values: all.map(({ planId, facts }) => {
      const [ownLabel, text] = facts[position] ?? [label, ""];
      return { planId, text: ownLabel === label ? text : `${ownLabel}: ${text}` };
    }),
  }));
  const varying = [{ label: "Resources", values: resources }, ...ofFacts]
    .filter(({ values }) => values.some(({ text }) => text !== values[0]?.text))
    .map(({ label, values }): Variation => {
      // The rarest first, so that a stray value is never among those cut off.
      const byText = [...groupBy(values, ({ text }) => text).values()].sort((a, b) => a.length - b.length);
      const distinct = [...new Map(byText.flat().map((value) => [`${value.planId} ${value.text}`, value])).values()];
      return { label, values: excerpts(distinct.slice(0, MOST_VALUES)), total: distinct.length };
    });
  return {
    variations: varying.slice(0, MOST_VARIATIONS),
    otherVariations: varying.slice(MOST_VARIATIONS).map(({ label }) => label),
  };
}
