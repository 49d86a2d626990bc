const CUT_NOTE = "\n\n_The rest was left out to fit a comment._";
const FENCE = /^ *(`{3,}|~{3,})(.*)$/;

export function fitDescription(text: string, limit: number): string {
  // GitHub refuses characters that take four bytes.
  const line = text
    .replace(/[\u{10000}-\u{10ffff}]/gu, "")
    .replace(/\s+/g, " ")
    .trim();
  return line.length > limit ? `${line.slice(0, limit - 1)}…` : line;
}

/** The fence that is open after `line`. */
function fenceAfter(line: string, open: string): string {
  const [, marks = "", rest = ""] = FENCE.exec(line) ?? [];
  if (open) return marks.startsWith(open) && !rest.trim() ? "" : open;
  return marks.startsWith("`") && rest.includes("`") ? "" : marks;
}

/** Cuts between lines, since half of a code span would turn its text back into markup. */
export function fitComment(markdown: string, limitBytes: number): string {
  if (Buffer.byteLength(markdown) <= limitBytes) return markdown;
  const kept: string[] = [];
  let room = limitBytes - CUT_NOTE.length;
  let fence = "";
  for (const line of markdown.split("\n")) {
    const next = fenceAfter(line, fence);
    room -= Buffer.byteLength(line) + 1;
    if (room < next.length) break;
    kept.push(line);
    fence = next;
  }
  return [...kept, ...(fence ? [fence] : [])].join("\n") + CUT_NOTE;
}
