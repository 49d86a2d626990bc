/** The SDK takes tens of milliseconds over a page of keys, on every poll. Nearly every page is plain enough to scan. */
import type { Head } from "../port/storage";
import { bareEtag } from "./objects";

const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", "#34": '"', "#39": "'" };
/** Comments, CDATA, other entities, and the line ends that XML changes. */
const UNUSUAL = /<!|&(?!(?:amp|lt|gt|quot|apos|#34|#39);)|\r/;
const FIELDS = ["Key", "ETag", "Size", "LastModified"].map((name) => new RegExp(`<${name}>([^<\\n]+)</${name}>`));

function headIn(item: string): Head | undefined {
  const [key, etag, size, time] = FIELDS.map((field) =>
    field.exec(item)?.[1]?.replace(/&([^;]+);/g, (_, name: string) => ENTITIES[name] ?? ""),
  );
  if (!key || key !== key.trim() || !etag || !size || !time?.endsWith("Z")) return undefined;
  // A part of a string keeps the whole page in memory.
  const head = { key: Buffer.from(key).toString(), etag: bareEtag(etag), size: Number(size), storedAt: new Date(time) };
  return Number.isNaN(head.size + head.storedAt.getTime()) ? undefined : head;
}

/** The page's objects, and its XML without them. Undefined if anything in it is better left to a real parser. */
export function takeHeads(xml: string): { heads: Head[]; rest: string } | undefined {
  if (UNUSUAL.test(xml)) return undefined;
  const items: string[] = [];
  const rest = xml.replace(/<Contents>(.*?)<\/Contents>/gs, (_, item: string) => {
    items.push(item);
    return "";
  });
  const heads = items.flatMap((item) => (/<\/?Contents\b/.test(item) ? [] : (headIn(item) ?? [])));
  return heads.length === items.length && !/<\/?Contents\b/.test(rest) ? { heads, rest } : undefined;
}
