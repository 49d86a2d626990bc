/** Errors as they are sent and told. Each is masked whole before it is cut, so that a cut leaves no part of a secret. */
import { clipAtSpace } from "@/lib/core/checks/hide";
import { type ApplyError, LONGEST_DETAIL, LONGEST_PLACE, LONGEST_SUMMARY } from "./model";

const LONGEST_LINE = 300;
const GAP = "\n…\n";
/** Control characters, and those that turn or hide text. */
const UNPRINTABLE = /[^\P{C}\n\t]/gu;

/** The end is kept too, since a provisioner says there what went wrong. It cuts between words. */
export function withoutMiddle(text: string, longest: number): string {
  if (text.length <= longest) return text;
  const start = clipAtSpace(text, Math.floor(longest / 3)).slice(0, -1);
  const end = text.slice(start.length + GAP.length - longest);
  return start + GAP + end.slice(`${end} `.search(/\s/) + 1);
}

export function printable(text: string): string {
  return text.replace(UNPRINTABLE, "");
}

export function mapTexts(error: ApplyError, map: (text: string, longest: number) => string): ApplyError {
  const { summary, detail, address, file } = error;
  return {
    ...error,
    summary: map(summary, LONGEST_SUMMARY),
    detail: detail && map(detail, LONGEST_DETAIL),
    address: address && map(address, LONGEST_PLACE),
    file: file && map(file, LONGEST_PLACE),
  };
}

/** Takes a masked error. */
export function errorInOneLine({ address, summary, detail }: ApplyError): string {
  // The command comes first, and would leave no room for what it said.
  const cause = detail?.replace(/^Error running command '.*?': (?=exit status \d+\. Output:)/s, "");
  const parts = [address, summary.replace(/[.:]$/, ""), cause].filter(Boolean);
  return clipAtSpace(parts.join(": ").replace(/\s+/g, " "), LONGEST_LINE);
}
