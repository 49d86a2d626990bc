/** Where the parts of a valid JSON text lie, so that they can be moved without being parsed and printed. */
import { closingQuote } from "@/lib/core/terraform/exact-json";

export interface Span {
  start: number;
  end: number;
}

export interface Child extends Span {
  /** Of an object's member. The span is its value's. */
  name?: string;
}

function skip(text: string, from: number, run: RegExp): number {
  run.lastIndex = from;
  run.test(text);
  return run.lastIndex;
}

const BETWEEN = /[ \t\r\n,:]*/y;
const SCALAR = /[^ \t\r\n,\]}]*/y;

function endOfValue(text: string, start: number): number {
  if (!'"{['.includes(text.charAt(start))) return skip(text, start, SCALAR);
  let depth = 0;
  for (let at = start; at >= start && at < text.length; at++) {
    const character = text[at];
    if (character === '"') at = closingQuote(text, at);
    else if (character === "{" || character === "[") depth++;
    else if (character === "}" || character === "]") depth--;
    if (depth === 0 && at > start) return at + 1;
  }
  throw new Error("A JSON value does not end.");
}

/** The members of the object, or the items of the array, that opens at `start`. Any other value has none. */
export function childrenOf(text: string, start: number): Child[] {
  const children: Child[] = [];
  const isObject = text[start] === "{";
  if (!isObject && text[start] !== "[") return children;
  for (let at = skip(text, start + 1, BETWEEN); !"}]".includes(text.charAt(at)); ) {
    let name: string | undefined;
    if (isObject) {
      const end = endOfValue(text, at);
      name = JSON.parse(text.slice(at, end));
      at = skip(text, end, BETWEEN);
    }
    const end = endOfValue(text, at);
    children.push({ name, start: at, end });
    at = skip(text, end, BETWEEN);
  }
  return children;
}

/** The last of that name counts, as in every reader of JSON. */
export function memberOf(members: readonly Child[], name: string): Child | undefined {
  return members.findLast((member) => member.name === name);
}
