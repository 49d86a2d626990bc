/** Reads a state resource by resource, so that a second version costs only the resources that differ. */
import { randomUUID } from "node:crypto";
import { mostValuesIn, parseExactJson } from "./exact-json";
import { listOr, mapOr, requireMap } from "./fields";
import { MAX_DEPTH } from "./limits";
import type { RawInstance, RawState } from "./raw";
import { readResource, readStateV4 } from "./read-state";
import { isUnreadable } from "./unreadable";
import type { Unmasked } from "./value";

/** The last reading of each resource, by its heading. It holds the files' secrets: keep it no longer than the files. */
export type ResourceCache = Map<string, { text: string; instances: RawInstance[] }>;

/** A guess at where one resource ends and the next begins. Parsing each piece alone proves it. */
const BOUNDARY = /\},\s*(?=\{\s*"mod(?:ule": ?"module\.|e": ?"(?:managed|data)"))/g;

export interface SplitState {
  /** The text of each resource but the first and the last. */
  pieces: string[];
  /** The state, given the instances of the pieces. */
  around(instances: RawInstance[]): RawState;
}

function instancesOf(resource: Unmasked | undefined): RawInstance[] {
  const instances: RawInstance[] = [];
  readResource(requireMap(resource, "a resource"), instances);
  return instances;
}

export function readPiece(text: string): RawInstance[] {
  // A crowded piece is judged with the rest of its file.
  return instancesOf(parseExactJson(text, MAX_DEPTH - 2, mostValuesIn(text, 0)));
}

/** Names a piece well enough to find its like in another version. Comparing the rest is far faster than hashing it. */
export function headingOf(piece: string): string {
  return piece.slice(0, piece.indexOf("[", piece.indexOf('"name"')));
}

export function splitState(text: string): SplitState | undefined {
  BOUNDARY.lastIndex = 0;
  const first = /^\{\s*"version": ?4,/.test(text) && BOUNDARY.exec(text);
  if (!first) return undefined;
  const pieces: string[] = [];
  let last = first;
  for (let next = BOUNDARY.exec(text); next; next = BOUNDARY.exec(text)) {
    pieces.push(text.slice(last.index + last[0].length, next.index + 1));
    last = next;
  }
  const gap = randomUUID();
  const frame = mapOr(parseExactJson(`${text.slice(0, first.index)}},"${gap}"${text.slice(last.index + 1)}`));
  const [head, middle, tail, extra] = listOr(frame.resources);
  const plainState = frame.version === 4 && frame.format_version === undefined && frame.modules === undefined;
  if (!plainState || middle !== gap || extra !== undefined) return undefined;
  return {
    pieces,
    around: (instances) => ({
      ...readStateV4({ ...frame, resources: [] }),
      instances: instancesOf(head).concat(instances, instancesOf(tail)),
    }),
  };
}

/** Undefined if reading in pieces fails. Only reading the file whole can tell a wrong guess from a damaged file. */
export function attempt<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (isUnreadable(error)) return undefined;
    throw error;
  }
}

/** Undefined unless the text is a sound format 4 state laid out as expected. It must then be read whole. */
export function readStateInPieces(text: string, cache: ResourceCache): RawState | undefined {
  const readOnce = (piece: string): RawInstance[] => {
    const heading = headingOf(piece);
    const known = cache.get(heading);
    if (known?.text === piece) return known.instances;
    const instances = readPiece(piece);
    cache.set(heading, { text: piece, instances });
    return instances;
  };
  return attempt(() => {
    const split = splitState(text);
    return split?.around(split.pieces.flatMap(readOnce));
  });
}
