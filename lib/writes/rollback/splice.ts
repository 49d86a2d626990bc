/** Moves instances from one format 4 state into another as text, so that every byte of both stays as it was. Pure. */
import { groupBy } from "@/lib/core/lists/group-by";
import { compareIdentities, formatAddress, formatKey, resourceOf } from "@/lib/core/terraform/address";
import { keyOf, modeOf } from "@/lib/core/terraform/fields";
import type { Identity } from "@/lib/core/terraform/model";
import { UnreadableError } from "@/lib/core/terraform/unreadable";
import { type Child, childrenOf, memberOf, type Span } from "./json-spans";

/** A piece of a file read as Latin-1, in which one character is one byte. */
interface Piece extends Span {
  file: string;
}

interface ObjectPiece extends Piece, Pick<Identity, "address" | "key" | "deposed"> {
  /** OpenTofu records it here, in place of the resource, when the provider has `for_each`. */
  provider: string | undefined;
}

interface ResourcePiece extends Piece, Pick<Identity, "address" | "module" | "mode" | "type" | "name"> {
  list: Child | undefined;
  objects: ObjectPiece[];
}

function textOf({ file, start, end }: Piece): string {
  return file.slice(start, end);
}

function fieldsOf(file: string, members: Child[]): (name: string) => string | number | undefined {
  return (name) => {
    const span = memberOf(members, name);
    const value: unknown = span && JSON.parse(Buffer.from(textOf({ file, ...span }), "latin1").toString());
    return typeof value === "string" || typeof value === "number" ? value : undefined;
  };
}

function readResource(file: string, { start, end }: Span): ResourcePiece {
  const members = childrenOf(file, start);
  const field = fieldsOf(file, members);
  const [module, type, name] = [String(field("module") ?? ""), String(field("type")), String(field("name"))];
  const parts = { module, mode: modeOf(field("mode")), type, name };
  const address = formatAddress(parts);
  const list = memberOf(members, "instances");
  const objects = (list ? childrenOf(file, list.start) : []).map((span): ObjectPiece => {
    const own = fieldsOf(file, childrenOf(file, span.start));
    const key = keyOf(own("index_key"));
    const [deposed, provider] = [own("deposed")?.toString(), own("provider")?.toString()];
    return { file, start: span.start, end: span.end, address: address + formatKey(key), key, deposed, provider };
  });
  return { file, start, end, ...parts, address, list, objects };
}

function readResources(file: string): { list: Child | undefined; resources: ResourcePiece[] } {
  const list = memberOf(childrenOf(file, file.indexOf("{")), "resources");
  return { list, resources: (list ? childrenOf(file, list.start) : []).map((span) => readResource(file, span)) };
}

/** Terraform's order in a file, which compares bytes. */
function compareResources(a: ResourcePiece, b: ResourcePiece): number {
  const field = (["module", "mode", "type", "name"] as const).find((name) => a[name] !== b[name]);
  return field ? Buffer.compare(Buffer.from(a[field]), Buffer.from(b[field])) : 0;
}

/** Neither list is sorted again, since what stays must keep its order. */
function interleave<T>(kept: readonly T[], added: readonly T[], compare: (a: T, b: T) => number): T[] {
  const merged: T[] = [];
  let next = 0;
  for (const item of kept) {
    for (; next < added.length && compare(added[next] as T, item) < 0; next++) merged.push(added[next] as T);
    merged.push(item);
  }
  return merged.concat(added.slice(next));
}

/** An array of these items, with the spacing of one that holds `model`. */
function arrayOf(items: string[], { file, start, end }: Piece, model: Span[]): string {
  const [first, second, last] = [model[0], model[1], model.at(-1)];
  if (items.length === 0 || !first || !last) return `[${items.join(",")}]`;
  const opening = file.slice(start, first.start);
  const between = second ? file.slice(first.end, second.start) : `,${opening.slice(1)}`;
  return opening + items.join(between) + file.slice(last.end, end);
}

function refuse(message: string): UnreadableError {
  return new UnreadableError("malformed", message);
}

/** OpenTofu refuses a resource whose instances name different provider blocks, or of which only some name one. */
function assertOneProvider({ address }: ResourcePiece, objects: ObjectPiece[]): void {
  const blocks = new Set(objects.map(({ provider }) => provider?.replace(/(\]\.[^.[]+)\[.*\]$/s, "$1")));
  if (blocks.size > 1) {
    throw refuse(
      `The two versions record the provider of ${resourceOf(address)} in ways that cannot be mixed, as when a provider gains or loses for_each. Restore all its instances together.`,
    );
  }
}

/** The fields of the resource itself, such as `provider`, are the head's for as long as any of its instances stays. */
function mergeResource(
  current: ResourcePiece | undefined,
  older: ResourcePiece | undefined,
  isPicked: (address: string) => boolean,
): string | undefined {
  const kept = current?.objects.filter(({ address }) => !isPicked(address)) ?? [];
  const taken = older?.objects.filter(({ address }) => isPicked(address)) ?? [];
  if (current && taken.length === 0 && kept.length === current.objects.length) return textOf(current);
  const frame = kept.length > 0 ? current : taken.length > 0 ? older : undefined;
  if (!frame?.list) return undefined;
  const { file, list, module, mode, type, name } = frame;
  const ordered = ({ key, deposed }: ObjectPiece): Parameters<typeof compareIdentities>[0] => ({
    ...{ module, mode, type, name, key, deposed },
  });
  const objects = interleave(kept, taken, (a, b) => compareIdentities(ordered(a), ordered(b)));
  if (kept.length > 0 && taken.length > 0) assertOneProvider(frame, objects);
  const array = arrayOf(objects.map(textOf), { file, ...list }, frame.objects);
  return file.slice(frame.start, list.start) + array + file.slice(list.end, frame.end);
}

/** `head`, with the picked instances as `older` has them: added, replaced or removed. Both must have been read as states. */
export function spliceInstances(head: Buffer, older: Buffer, isPicked: (address: string) => boolean): Buffer {
  const [headFile, olderFile] = [head.toString("latin1"), older.toString("latin1")];
  const [now, then] = [readResources(headFile), readResources(olderFile)];
  const byAddress = (all: ResourcePiece[]): Map<string, ResourcePiece[]> => groupBy(all, ({ address }) => address);
  const [inHead, inOlder] = [byAddress(now.resources), byAddress(then.resources)];
  for (const [address, entries] of [...inHead, ...inOlder]) {
    if (entries.length > 1)
      throw refuse(`A version lists ${resourceOf(address)} twice, so it can only be rolled back as a whole.`);
  }
  const absent = then.resources.filter(({ address }) => !inHead.has(address));
  const arriving = absent.filter(({ objects }) => objects.some(({ address }) => isPicked(address)));
  const items = interleave(now.resources, arriving, compareResources).flatMap(
    ({ address }) => mergeResource(inHead.get(address)?.[0], inOlder.get(address)?.[0], isPicked) ?? [],
  );
  const [file, { list, resources }] = now.resources.length > 0 ? [headFile, now] : [olderFile, then];
  const array = list ? arrayOf(items, { file, ...list }, resources) : "[]";
  const close = headFile.lastIndexOf("}");
  const merged = now.list
    ? headFile.slice(0, now.list.start) + array + headFile.slice(now.list.end)
    : `${headFile.slice(0, close)},"resources":${array}${headFile.slice(close)}`;
  return Buffer.from(merged, "latin1");
}
