import { isList, isMap, isPartial, type Shown } from "@/lib/core/terraform/value";

/** Spent as values are copied. */
export interface Budget {
  characters: number;
  clipped: boolean;
}

/** What a value costs beyond its text, so that a list of tiny items is bounded too. */
const NODE_COST = 30;
/** A short string is never cut, even when the budget has run out. */
const SHORT_TEXT = 80;

export function clipText(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}

function spendText(text: string, budget: Budget): string {
  const allowed = Math.max(SHORT_TEXT, budget.characters);
  budget.characters -= Math.min(text.length, allowed);
  if (text.length > allowed) budget.clipped = true;
  return clipText(text, allowed);
}

function spendEach<T>(items: readonly T[], budget: Budget, spend: (item: T) => T): T[] {
  const kept: T[] = [];
  for (const item of items) {
    // One item always stays, or a full list would look empty.
    if (budget.characters <= 0 && kept.length > 0) {
      budget.clipped = true;
      break;
    }
    kept.push(spend(item));
  }
  return kept;
}

/** The start of a value, as far as the budget goes. */
export function clipValue(value: Shown, budget: Budget): Shown {
  budget.characters -= NODE_COST;
  if (typeof value === "string") return spendText(value, budget);
  if (isPartial(value)) return { ...value, text: spendText(value.text, budget) };
  if (isList(value)) return spendEach<Shown>(value, budget, (item) => clipValue(item, budget));
  if (!isMap(value)) return value;
  const entries = spendEach(Object.entries(value), budget, ([key, child]): [string, Shown] => [
    spendText(key, budget),
    clipValue(child, budget),
  ]);
  return Object.fromEntries(entries);
}
