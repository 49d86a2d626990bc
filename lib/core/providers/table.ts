/** Lines of a type's name, a space and JSON, in which one type is found without parsing the others. */
import { inflateRawSync } from "node:zlib";
import type { Page } from "./model";

export function lineOf(type: string, value: unknown): string {
  return `\n${type} ${JSON.stringify(value)}`;
}

export function findIn<T>(lines: string, type: string): T | undefined {
  // A file can give a type any name.
  const start = /\s/.test(type) ? -1 : lines.indexOf(`\n${type} `);
  if (start < 0) return undefined;
  const end = lines.indexOf("\n", start + 1);
  return JSON.parse(lines.slice(start + type.length + 1, end < 0 ? undefined : end));
}

export function unpack([, , packed]: Page): string {
  return inflateRawSync(Buffer.from(packed, "base64")).toString();
}

export function findInPages<T>(pages: Page[], type: string): T | undefined {
  const page = pages.find(([first, last]) => first <= type && type <= last);
  return page && findIn(unpack(page), type);
}

export function entriesIn<T>(lines: string): [type: string, value: T][] {
  return lines
    .split("\n")
    .slice(1)
    .map((line) => [line.slice(0, line.indexOf(" ")), JSON.parse(line.slice(line.indexOf(" ")))]);
}
