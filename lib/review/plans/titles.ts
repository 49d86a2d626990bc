/** A plan's earlier titles are kept in the sentences of its timeline. */
import type { TypedText } from "@/lib/core/secrets/typed";

const TITLE_CHANGE = /^changed the title from “(.*)”/s;

export function titleChange(earlier: TypedText): string {
  return `changed the title from “${earlier}”`;
}

export function earlierTitleIn(sentence: string): string | undefined {
  return TITLE_CHANGE.exec(sentence)?.[1];
}

export function withoutEarlierTitle(sentence: string): string {
  return sentence.replace(TITLE_CHANGE, "changed the title");
}
