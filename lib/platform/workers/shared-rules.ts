/** The rules go with every task. Schemas make them large, so they go in shared memory and are parsed once a change. */
import type { RuleBook } from "./task";

export interface SharedRules {
  stamp: string;
  json: SharedArrayBuffer;
}

export function shareRules(stamp: string, book: RuleBook): SharedRules {
  const text = JSON.stringify(book);
  const json = new SharedArrayBuffer(Buffer.byteLength(text));
  Buffer.from(json).write(text);
  return { stamp, json };
}

let parsed: { stamp: string; book: RuleBook } | undefined;

/** For a worker. */
export function openRules({ stamp, json }: SharedRules): RuleBook {
  if (parsed?.stamp !== stamp) parsed = { stamp, book: JSON.parse(Buffer.from(json).toString()) };
  return parsed.book;
}
