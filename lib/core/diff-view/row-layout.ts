/** How a row's values are laid out. */
import {
  isList,
  isMap,
  isPartial,
  isSecret,
  isUnknown,
  type SecretReason,
  type Shown,
} from "@/lib/core/terraform/value";
import { isGap } from "./lines";
import type { NumberedLine, Row } from "./model";
import { oneLine } from "./text";

/** Both values share a line when together they are no longer than this. */
const INLINE_LENGTH = 72;

/**
 * - `inline`: old and new on one line, beside the label.
 * - `stacked`: a line each, beside the label.
 * - `block`: trees or long texts, below the label.
 * - `text`: a diff by line, below the label.
 */
export type RowLayout = "inline" | "stacked" | "block" | "text";

/** The two lines of a changed one-line string, which are drawn as values rather than as a text. */
export function singleLines({ text }: Row): [NumberedLine, NumberedLine] | undefined {
  const [first, second, third] = text ?? [];
  if (!first || !second || third || isGap(first) || isGap(second)) return undefined;
  return first.op === "remove" && second.op === "add" ? [first, second] : undefined;
}

export function layoutOf(row: Row): RowLayout {
  const lines = singleLines(row);
  if (row.text && !lines) return "text";
  const texts = lines
    ? lines.map(({ spans }) => spans.map(({ text }) => text).join(""))
    : [row.before, row.after].flatMap((value) => (value === undefined ? [] : [oneLine(value)]));
  if (texts.includes(undefined)) return "block";
  return texts.length < 2 || texts.join("").length <= INLINE_LENGTH ? "inline" : "stacked";
}

/** Whether the values are bulky and say little: an old value that becomes unknown, or the same one rewritten. */
export function startsBrief(row: Row): boolean {
  const layout = layoutOf(row);
  if (layout === "inline") return false;
  return row.only !== undefined || (layout === "block" && isUnknown(row.after));
}

/** Why a row's own values are masked, wholly or in part. */
export function reasonsOf({ before, after }: Row): SecretReason[] | undefined {
  const reasons = [before, after].flatMap((value) => {
    if (isSecret(value)) return [value.reason];
    return isPartial(value) ? value.reasons : [];
  });
  return reasons.length > 0 ? [...new Set(reasons)] : undefined;
}

/** Whether masking makes two different values look the same. */
export function changesUnseen(row: Row): boolean {
  if (row.op !== "change" || row.only || !row.sensitive) return false;
  if (isSecret(row.before) && isSecret(row.after)) return true;
  if (!row.text) return isPartial(row.before) && isPartial(row.after);
  const side = (op: "add" | "remove"): string =>
    (row.text ?? [])
      .flatMap((part) => (isGap(part) || part.op !== op ? [] : part.spans.map(({ text }) => text)))
      .join("");
  return side("add") === side("remove");
}

/** Stands for a value that is not drawn. */
export function kindOf(value: Shown | undefined): string {
  if (isList(value)) return "[…]";
  return isMap(value) ? "{…}" : '"…"';
}
