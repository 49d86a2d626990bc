/** Builds one row, and says what kind of difference it is. */
import { toShown } from "@/lib/core/terraform/shown";
import { holdsUnknown, isList, isMap, isPartial, isSecret, isUnknown, type Value } from "@/lib/core/terraform/value";
import type { DiffCursor } from "./cursor";
import { type Opened, openBoth } from "./embedded";
import { isEmpty, startsWith } from "./equality";
import type { AttributeChange } from "./model";

/** Spaces between words, and what must not be taken for them: quoted text and escaped characters. */
const SPACES = /"[^"]*(?:"|$)|'[^']*(?:'|$)|\\.| +/g;

export function rowOf(cursor: DiffCursor, before: Value | undefined, after: Value | undefined): AttributeChange {
  const { path, beforePath, label, within } = cursor;
  const row: AttributeChange = {
    path,
    label,
    op: before === undefined ? "add" : after === undefined ? "remove" : "change",
  };
  if (!startsWith(path, beforePath)) row.beforePath = beforePath;
  if (before !== undefined) row.before = toShown(before);
  if (after !== undefined) row.after = toShown(after);
  if (isSensitive(before) || isSensitive(after)) row.sensitive = true;
  if (holdsUnknown(after)) row.unknown = true;
  if (within.length > 0) row.within = within;
  else if (isNoise(cursor, before, after)) row.noise = true;
  return row;
}

function isSensitive(value: Value | undefined): boolean {
  if (isList(value)) return value.some(isSensitive);
  if (isMap(value)) return Object.values(value).some(isSensitive);
  return isSecret(value) || isPartial(value) || (isUnknown(value) && value.sensitive === true);
}

/** Providers turn null into empty and back, and add empty attributes to their schemas. A new map key or item is real. */
function isNoise({ path }: DiffCursor, before: Value | undefined, after: Value | undefined): boolean {
  if (!isEmpty(before) || !isEmpty(after) || typeof path.at(-1) !== "string") return false;
  if (before === undefined || after === undefined) return path.length === 1;
  return before === null || after === null;
}

/** Names the difference between two texts that say the same. `opened` is what they hold, which was found equal. */
export function cosmeticDifference(before: string, after: string, opened: Opened | undefined): AttributeChange["only"] {
  if (before === after) return undefined;
  if (withoutEndings(before) === withoutEndings(after)) return "line-endings";
  if (!opened) return withoutSpacing(before) === withoutSpacing(after) ? "whitespace" : undefined;
  if (JSON.stringify(opened.before) !== JSON.stringify(opened.after)) return "key-order";
  return before.replace(/\s/g, "") === after.replace(/\s/g, "") ? "whitespace" : "formatting";
}

/** A plan's diff is stored as it was first judged. This takes "only whitespace" back where today's rule would not say it. */
export function recheckWhitespace(rows: readonly AttributeChange[]): void {
  for (const row of rows) {
    if (row.only !== "whitespace") continue;
    const [before, after] = [row.before, row.after].map((side) => (isPartial(side) ? side.text : side));
    if (typeof before !== "string" || typeof after !== "string") continue;
    if (withoutSpacing(before) !== withoutSpacing(after) && !openBoth(before, after)) delete row.only;
  }
}

function withoutEndings(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(/\n$/, "");
}

/**
 * Free text may be code, where indentation, empty lines and quoted spaces count. So a space may only change size, and
 * not come or go: `rm /tmp/x` is not `rm / tmp/x`.
 */
function withoutSpacing(text: string): string {
  const lines = text.trimEnd().split(/\r?\n/);
  // What a heredoc holds is data, and a space after its last word would leave it open.
  if (text.includes("<<")) return lines.join("\n");
  const plain = (line: string): string => {
    const words = line.trim();
    if (words.endsWith("\\")) return line;
    const indentation = lines.length > 1 && words !== "" ? line.slice(0, line.length - line.trimStart().length) : "";
    return indentation + words.replace(SPACES, (found) => (found.startsWith(" ") ? " " : found));
  };
  return lines.map(plain).join("\n");
}
