import type { AttributeChange, TextLine } from "@/lib/core/diff/model";
import { diffStates } from "@/lib/core/diff/states";
import { clipValue } from "@/lib/core/diff-view/clip";
import { Catalogue } from "@/lib/core/providers/catalogue";
import type { Instance } from "@/lib/core/terraform/model";
import type { Shown } from "@/lib/core/terraform/value";
import type { TaskTools } from "@/lib/platform/workers/task";
import { defineTasks } from "@/lib/platform/workers/task";
import { parseInstance } from "@/lib/state/apps/instance-rows";
import { type BlameRow, chooseRows, type Wanted } from "./rows";
import { leafPaths, type Traced, traceBack } from "./trace";

export interface BodyPair {
  before: string | undefined;
  after: string | undefined;
}

/** How far the attributes have been followed back. It crosses between threads as JSON, since there may be very many. */
interface Progress {
  /** Those that are still to be placed. */
  traced: Traced[];
  /** For each attribute, how many changes ago it was set. */
  setBy: (number | null)[];
}

function startOf(body: string | undefined): Progress {
  const paths = body ? leafPaths(parseInstance(body).attributes) : [];
  return { traced: paths.map((path, index) => ({ index, path })), setBy: paths.map(() => null) };
}

/** `pairs` are newest first, and follow `passed` others. `reached` is the old side of the pair that came before them. */
function blameChanges(
  input: { pairs: BodyPair[]; passed: number; progress?: string; reached?: string },
  { rules }: TaskTools,
): { progress: string; isDone: boolean } {
  const start: Progress = input.progress ? JSON.parse(input.progress) : startOf(input.pairs[0]?.after);
  const catalogue = new Catalogue(rules.schemas);
  const trace = (before: string, after: string, wanted: Traced[]): Traced[] => {
    const instance = parseInstance(after);
    return traceBack(parseInstance(before).attributes, instance.attributes, wanted, catalogue.layout(instance));
  };
  let { traced } = start;
  let { reached } = input;
  for (const [pair, { before, after }] of input.pairs.entries()) {
    if (traced.length === 0) break;
    if (after && reached && after !== reached) {
      // A version that only reordered a set is no change and has no pair, but it moved the items.
      const moved = new Map(trace(after, reached, traced).map((one) => [one.index, one]));
      traced = traced.map((one) => moved.get(one.index) ?? one);
    }
    reached = before;
    const older = before && after ? trace(before, after, traced) : [];
    const kept = new Set(older.map(({ index }) => index));
    for (const { index } of traced) if (!kept.has(index)) start.setBy[index] = input.passed + pair;
    traced = older;
  }
  return { progress: JSON.stringify({ traced, setBy: start.setBy } satisfies Progress), isDone: traced.length === 0 };
}

function listBlamed({ body, progress, wanted }: { body: string; progress: string; wanted: Wanted }): BlameRow[] {
  return chooseRows(parseInstance(body).attributes, (JSON.parse(progress) as Progress).setBy, wanted);
}

export interface ChangeSummary {
  notes: string[];
  /** The first few, with long values cut short. */
  attributes: Pick<AttributeChange, "path" | "label" | "op" | "before" | "after">[];
  attributeCount: number;
}

const ROWS_SHOWN = 8;

function shorten(value: Shown | undefined): Shown | undefined {
  return value === undefined ? undefined : clipValue(value, { characters: 240, clipped: false });
}

/** Of a text of many lines, the lines that differ say more than its start. */
function sideOf(row: AttributeChange, side: "before" | "after"): Shown | undefined {
  const { lines } = row;
  if (!lines || lines.length <= 2) return shorten(row[side]);
  const textsOf = (wanted: TextLine["op"]): string[] =>
    lines.filter(({ op }) => op === wanted).map(({ spans }) => spans.map((span) => span.text).join(""));
  const [removed, added] = [textsOf("remove"), textsOf("add")];
  const trimmed = (texts: string[]): string => texts.map((text) => text.trim()).join(" … ");
  const texts = side === "before" ? removed : added;
  // Indentation is left out, unless it is all that changed.
  const text = trimmed(removed) === trimmed(added) ? texts.join(" … ") : trimmed(texts);
  return shorten(`… ${text} …`);
}

function summariseChanges(pairs: BodyPair[], { rules: { schemas } }: TaskTools): ChangeSummary[] {
  return pairs.map((pair) => {
    if (!pair.before || !pair.after) return { notes: [], attributes: [], attributeCount: 0 };
    const [before, after] = [parseInstance(pair.before), parseInstance(pair.after)];
    const side = (instance: Instance): Parameters<typeof diffStates>[0] => ({ instances: [instance], outputs: [] });
    const [change] = diffStates(side({ ...before, address: after.address }), side(after), { schemas }).changes;
    const rows = change?.attributes.toSorted((a, b) => Number(a.noise ?? false) - Number(b.noise ?? false)) ?? [];
    return {
      notes: change && before.address === after.address ? change.notes : [],
      attributes: rows.slice(0, ROWS_SHOWN).map((row) => ({
        ...{ path: row.path, label: row.label, op: row.op },
        before: sideOf(row, "before"),
        after: sideOf(row, "after"),
      })),
      attributeCount: rows.length,
    };
  });
}

export const blameTasks = defineTasks({ blameChanges, listBlamed, summariseChanges });
