/**
 * A diff too large to parse on the thread that answers requests. That thread reads only its outline: which objects
 * change and how, and the findings. Rows and values lie in parts of their own, which a worker reads.
 */
import { randomUUID } from "node:crypto";
import { type Fold, foldPositions, rememberFolds } from "@/lib/core/diff/fold";
import type { AttributeChange, Diff } from "@/lib/core/diff/model";
import { recheckWhitespace } from "@/lib/core/diff/rows";
import { type DiffOpening, openDiff } from "@/lib/core/diff-view";
import { weightOf } from "@/lib/core/diff-view/weight";
import { inBatches } from "@/lib/core/lists/in-batches";
import manifest from "@/package.json" with { type: "json" };
import { CHANGES_PER_PART, inflatePart, lazyFields, packParts, partsOf, readPart } from "./parts";

/** In characters of JSON. Up to here, any use of a diff takes under 100 ms. */
export const LARGE_DIFF = 3_000_000;

const ROWS = ["attributes"];
const SIDES = ["before", "after"];
const ROW_VALUES = ["before", "after", "lines"];
/** The values of a row that weighs more lie apart, so that placing a comment or naming rows need not read them. */
const HEAVY_ROW = 100_000;

/** Each list of a diff, with the fields that lie apart. A run of it is one part, one for each group, and one for heavy rows. */
const LISTS: Record<string, string[][]> = {
  changes: [ROWS, SIDES],
  drift: [ROWS, SIDES],
  deferred: [ROWS, SIDES],
  outputs: [ROWS],
  variableChanges: [ROWS],
  invocationChanges: [ROWS],
  variables: [["value"]],
  invocations: [["config"]],
  findings: [],
};

type Fields = Record<string, unknown>;

/** The first part. */
export interface LargeHead {
  /** All but the lists. */
  rest: Fields;
  runs: [list: string, count: number][];
  folds?: Fold[];
  /** The screen as it opens without a filter or a link. Its shape may change, so only the same release uses it. */
  opening?: { release: string; value: DiffOpening };
}

/** What is worked out once for a diff that is stored. */
type Prepared = Pick<LargeHead, "folds" | "opening">;

export function isLarge(diff: Diff): boolean {
  return weightOf(diff, LARGE_DIFF) > LARGE_DIFF;
}

/** A row as packed. A heavy one says where its values are among those of its run. */
type PackedRow = Fields & { valuesAt?: number; has?: string[] };

function withoutHeavyValues(item: Fields, heavy: Fields[]): Fields {
  if (!item.attributes) return item;
  const lighten = (row: Fields): PackedRow => {
    if (weightOf(row, HEAVY_ROW) <= HEAVY_ROW) return row;
    const { before, after, lines, ...rest } = row;
    const has = ROW_VALUES.filter((name) => row[name] !== undefined);
    return { ...rest, has, valuesAt: heavy.push({ before, after, lines }) - 1 };
  };
  return { ...item, attributes: (item.attributes as Fields[]).map(lighten) };
}

function* partsToPack(diff: Diff, prepared: Prepared): Generator<unknown> {
  const fields = Object.entries(diff);
  const lists = fields.filter(([name]) => name in LISTS) as [string, Fields[]][];
  const rest = Object.fromEntries(fields.filter(([name]) => !(name in LISTS)));
  const runs = lists.map(([name, items]): [string, number] => [name, Math.ceil(items.length / CHANGES_PER_PART)]);
  yield { rest, runs, ...prepared } satisfies LargeHead;
  for (const [name, items] of lists) {
    const groups = LISTS[name] ?? [];
    const without = Object.fromEntries(groups.flat().map((field) => [field, undefined]));
    for (const whole of inBatches(items, CHANGES_PER_PART)) {
      const heavy: Fields[] = [];
      const run = whole.map((item) => withoutHeavyValues(item, heavy));
      yield run.map((item) => ({ ...item, ...without }));
      for (const group of groups)
        yield run.map((item) => Object.fromEntries(group.map((field) => [field, item[field]])));
      yield heavy;
    }
  }
}

/** For storing. Its first visit then waits for no worker. */
export function packLargeDiff(diff: Diff): Uint8Array {
  const folds = foldPositions(diff.changes);
  rememberFolds(diff.changes, folds);
  const opening = { release: manifest.version, value: openDiff(diff, new URLSearchParams()) };
  return packParts(partsToPack(diff, { folds, opening }));
}

function restoreRows(run: Fields[], parts: Uint8Array[]): void {
  let heavy: Fields[] | undefined;
  for (const { attributes = [] } of run) {
    for (const row of attributes as PackedRow[]) {
      const { valuesAt, has = [] } = row;
      if (valuesAt === undefined) continue;
      delete row.valuesAt;
      delete row.has;
      for (const name of has) {
        const get = (): unknown => {
          heavy ??= readPart<Fields[]>(parts.at(-1) ?? new Uint8Array());
          return heavy[valuesAt]?.[name];
        };
        Object.defineProperty(row, name, { enumerable: true, get });
      }
    }
    recheckWhitespace(attributes as AttributeChange[]);
  }
}

const JOINERS = new Map(Object.entries(LISTS).map(([name, groups]) => [name, lazyFields(groups, restoreRows)]));

/** Gives each part that must be read now, and takes it back parsed. */
function* assemble({ rest, runs, folds }: LargeHead, packed: Uint8Array): Generator<Uint8Array, Diff, object[]> {
  const parts = partsOf(packed);
  const fields = { ...rest };
  let next = 1;
  for (const [name, count] of runs) {
    const items: unknown[] = [];
    for (let run = 0; run < count; run++) {
      const width = 2 + (LISTS[name]?.length ?? 0);
      const [heads = new Uint8Array(), ...apart] = parts.slice(next, next + width);
      next += width;
      const read = yield heads;
      items.push(...(JOINERS.get(name)?.(read, apart) ?? []));
    }
    fields[name] = items;
  }
  const diff = fields as unknown as Diff;
  if (folds) rememberFolds(diff.changes, folds);
  return diff;
}

function firstPartOf(packed: Uint8Array): Uint8Array {
  return partsOf(packed)[0] ?? new Uint8Array();
}

/** For a worker. */
export function unpackLargeDiff(packed: Uint8Array, head: LargeHead = readPart(firstPartOf(packed))): Diff {
  const steps = assemble(head, packed);
  let step = steps.next();
  while (!step.done) step = steps.next(readPart(step.value));
  return step.value;
}

/** What a worker needs to open the same diff. */
export interface DiffSource {
  /** New for each outline, so that nothing a worker keeps can be out of date. */
  name: string;
  packed: Uint8Array;
  /** Laid over what is packed. */
  fields?: object;
  opening?: DiffOpening;
}

/** Registered, since pages and routes each evaluate this module. It is not enumerable, so no altered copy has it. */
const SOURCE = Symbol.for("statehouse.diff-source");

export function sourceOf(diff: Diff): DiffSource | undefined {
  return (diff as { [SOURCE]?: DiffSource })[SOURCE];
}

function withSource<Kind extends Diff>(diff: Kind, source: Omit<DiffSource, "name">): Kind {
  return Object.defineProperty(diff, SOURCE, { value: { ...source, name: randomUUID() } });
}

/** `{ ...diff, ...fields }`, which a worker can still be asked about. */
export function withFields<Kind extends Diff, Added extends object>(diff: Kind, fields: Added): Kind & Added {
  const source = sourceOf(diff);
  const joined = { ...diff, ...fields };
  return source ? withSource(joined, { packed: source.packed, fields: { ...source.fields, ...fields } }) : joined;
}

export interface Sized<Kind> {
  value: Kind;
  /** For the cache. */
  size: number;
}

/** For the thread that answers requests: others get a turn after each part. */
export async function outlineLargeDiff<Kind extends Diff>(packed: Uint8Array, head?: LargeHead): Promise<Sized<Kind>> {
  let size = packed.length;
  async function read<T>(part: Uint8Array): Promise<T> {
    const text = await inflatePart(part);
    size += text.length;
    return JSON.parse(text.toString()) as T;
  }
  const first = head ?? (await read<LargeHead>(firstPartOf(packed)));
  const opening = first.opening?.release === manifest.version ? first.opening.value : undefined;
  const steps = assemble(first, packed);
  let step = steps.next();
  while (!step.done) step = steps.next(await read(step.value));
  return { value: withSource(step.value as Kind, { packed, opening }), size };
}

/** A diff on its way from a worker. JSON crosses far quicker than the objects would. */
export type SentDiff = string | Uint8Array;

export function sendDiff(diff: Diff): SentDiff {
  return isLarge(diff) ? packParts(partsToPack(diff, {})) : JSON.stringify(diff);
}

export async function receiveDiff<Kind extends Diff>(sent: SentDiff): Promise<Sized<Kind>> {
  return typeof sent === "string" ? { value: JSON.parse(sent) as Kind, size: sent.length } : outlineLargeDiff(sent);
}

/** A diff on its way to a worker. */
export type PassedDiff = string | DiffSource;

export function passDiff(diff: Diff): PassedDiff {
  return sourceOf(diff) ?? JSON.stringify(diff);
}

/** For a worker. */
export function openPassedDiff<Kind extends Diff>(passed: PassedDiff): Kind {
  return typeof passed === "string"
    ? JSON.parse(passed)
    : ({ ...unpackLargeDiff(passed.packed), ...passed.fields } as Kind);
}
