/** What a reveal points at and gives. Pure, so that the browser can use it. */
import { objectKey } from "@/lib/core/diff/model";
import { pathText } from "@/lib/core/diff-view/text";
import type { Path } from "@/lib/core/terraform/value";

export type RevealTarget = { address: string; deposed?: string | null } | { output: string };

export interface RevealedText {
  /** A string as it is, and anything else as JSON. */
  text: string;
  /** What a base64 string holds, if that is text. */
  decoded?: string;
}

export function targetLabel(target: RevealTarget, path: Path): string {
  if ("output" in target) return pathText(["output", target.output, ...path]);
  return `${pathText(path)} of ${objectKey(target)}`;
}
