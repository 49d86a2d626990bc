/** Reads a state resource by resource, so that a second version costs only the resources that differ. */
import { randomUUID } from "node:crypto";
import { parseExactJson } from "./exact-json";
import { listOr, mapOr, requireMap } from "./fields";
import { MAX_DEPTH } from "./limits";
import type { RawInstance, RawState } from "./raw";
import { readResource, readStateV4 } from "./read-state";
import { isUnreadable } from "./unreadable";

/** Resources already read, by their text. It holds the files' secrets: keep it no longer than the files. */
export type ResourceCache = Map<string, RawInstance[]>;

/** A guess at where one resource ends and the next begins. Parsing each piece alone proves it. */
const BOUNDARY = /\},\s*(?=\{\s*"mod(?:ule": ?"module\.|e": ?"(?:managed|data)"))/g;

function readPieces(text: string, cache: ResourceCache): RawState | undefined {
  const boundaries = [...text.matchAll(BOUNDARY)];
  const [first, last] = [boundaries[0], boundaries.at(-1)];
  if (!first || !last) return undefined;
  const gap = randomUUID();
  const frame = mapOr(parseExactJson(`${text.slice(0, first.index)}},"${gap}"${text.slice(last.index + 1)}`));
  const [head, middle, tail, extra] = listOr(frame.resources);
  const plainState = frame.version === 4 && frame.format_version === undefined && frame.modules === undefined;
  if (!plainState || middle !== gap || extra !== undefined) return undefined;

  const instances: RawInstance[] = [];
  readResource(requireMap(head, "a resource"), instances);
  let start = first.index + first[0].length;
  for (const boundary of boundaries.slice(1)) {
    const piece = text.slice(start, boundary.index + 1);
    start = boundary.index + boundary[0].length;
    let known = cache.get(piece);
    if (!known) {
      known = [];
      readResource(requireMap(parseExactJson(piece, MAX_DEPTH - 2), "a resource"), known);
      cache.set(piece, known);
    }
    for (const instance of known) instances.push(instance);
  }
  readResource(requireMap(tail, "a resource"), instances);
  return { ...readStateV4({ ...frame, resources: [] }), instances };
}

/** Undefined unless the text is a sound format 4 state laid out as expected. It must then be read whole. */
export function readStateInPieces(text: string, cache: ResourceCache): RawState | undefined {
  try {
    return /^\{\s*"version": ?4,/.test(text) ? readPieces(text, cache) : undefined;
  } catch (error) {
    if (isUnreadable(error)) return undefined;
    throw error;
  }
}
