/** What a verdict is bound to, and where two revisions differ in it. */
import type { Revision } from "./tables";

type Content = Pick<Revision, "meaning">;
type Bound = Content & Pick<Revision, "base" | "baseVersionId">;

const RENDERED_PARTS: [part: keyof Revision["meaning"], words: string][] = [
  ["changes", "resource changes"],
  ["outputs", "outputs"],
  ["actions", "actions"],
  ["variables", "variables"],
  ["configuration", "configuration"],
];

function renderedDifferences(a: Content, b: Content): string[] {
  return RENDERED_PARTS.filter(([part]) => a.meaning[part] !== b.meaning[part]).map(([, words]) => words);
}

/** Only a plan file tells some things. What one side does not say is no difference. */
function bothKnownAndUnequal(a: string | undefined, b: string | undefined): boolean {
  return Boolean(a && b && a !== b);
}

export function sourcesDiffer(a: Content, b: Content): boolean {
  return bothKnownAndUnequal(a.meaning.source, b.meaning.source);
}

export function basesDiffer(a: Bound, b: Bound): boolean {
  return a.baseVersionId !== b.baseVersionId || a.base === "mismatch" || b.base === "mismatch";
}

/** In words. Any of them lapses an approval. */
export function differences(a: Bound, b: Bound): string[] {
  const parts = renderedDifferences(a, b);
  if (parts.length === 0 && sourcesDiffer(a, b)) parts.push("configuration's source text");
  if (basesDiffer(a, b)) parts.push("base state");
  return parts;
}

/** Whether two revisions propose the same, whichever plans they belong to and whatever state they start from. */
export function proposeTheSame(a: Content, b: Content): boolean {
  return renderedDifferences(a, b).length === 0 && !sourcesDiffer(a, b);
}
