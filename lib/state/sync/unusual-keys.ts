/** Finds the states among a listing's other objects, without a download for each. */
import { inBatches } from "@/lib/core/lists/in-batches";
import type { Source } from "@/lib/platform/storage/port/source";
import { type Head, stampOf } from "@/lib/platform/storage/port/storage";
import { recogniseStates, type Search } from "./recognise";
import type { Stamps } from "./watch";

/** Of those that a sample has spoken for, each hourly pass still looks at this many. */
const LOOKS_PER_HOUR = 1000;

export interface Survey extends Search {
  known: Stamps;
  heads: readonly Head[];
  /** Archived objects are tried again. */
  looksAgain: boolean;
  hourly: boolean;
}

/** The newest entry of each key that is neither an app nor known to be no state. */
function unseenIn({ source, ignored, known, heads, histories, looksAgain }: Survey): Map<string, Head> {
  const tops = histories ? [...histories.values()].flatMap(([top]) => top ?? []) : heads;
  const isUnseen = (top: Head): boolean =>
    !known.has(top.key) &&
    source.keys.isState(top.key) === "maybe" &&
    !ignored.matches(top.key, stampOf(top), looksAgain);
  return new Map(tops.filter(isUnseen).map((top) => [top.key, top]));
}

/** Terraform locks a state and writes it again and again. Neither happens to a log. */
function behavesLikeState({ source, ignored, heads, histories }: Survey): (key: string) => boolean {
  const locks = new Set(histories?.keys() ?? heads.map(({ key }) => key).filter((key) => isLockLike(source, key)));
  return (key) => {
    const { last } = source.keys.rangeOf(key);
    const writes = histories?.get(key)?.filter(({ deleted }) => !deleted).length ?? 0;
    return ignored.has(key) || writes > 1 || (last !== key && locks.has(last));
  };
}

function isLockLike(source: Source, key: string): boolean {
  return source.keys.isState(key) === "no";
}

function describeUnopened(keys: readonly string[]): string | undefined {
  if (keys.length === 0) return undefined;
  const count = keys.length === 1 ? "1 object" : `${keys.length.toLocaleString("en-US")} objects`;
  return `Not checked for state: ${count} named like logs or other files, such as ${keys[0]}. Only a sample of those is opened. A key that ends in .tfstate is always read.`;
}

/** `unfinished` asks for another pass at once: time ran out, or a state was found among its look-alikes. */
export async function findUnusualStates(
  survey: Survey,
): Promise<{ unfinished: boolean; warnings: (string | undefined)[] }> {
  const { ignored, known, looksAgain, hourly } = survey;
  const unseen = unseenIn(survey);
  if (unseen.size === 0) return { unfinished: false, warnings: [] };
  const isLikely = behavesLikeState(survey);
  const [likely, unlikely]: [string[], string[]] = [[], []];
  for (const key of unseen.keys()) (isLikely(key) ? likely : unlikely).push(key);
  const { sample, later, rest } = ignored.samples.choose(unlikely, known.keys());
  const timeOf = (key: string): number => unseen.get(key)?.storedAt.getTime() ?? 0;
  const newestFirst = (keys: string[]): string[] => keys.sort((a, b) => timeOf(b) - timeOf(a));
  // In this order, so that a new state does not queue behind a crowd.
  const chosen = [...likely, ...newestFirst(sample), ...newestFirst(later)];
  // Another replica may have looked already.
  for (const batch of inBatches(chosen, 2000)) await ignored.load(batch);
  const due = chosen.filter((key) => !ignored.matches(key, stampOf(unseen.get(key)), looksAgain));
  const extra = hourly ? newestFirst(rest).slice(0, LOOKS_PER_HOUR) : [];
  const { reached, states, warning } = await recogniseStates(survey, [...due, ...extra]);
  const unopened = rest.slice(Math.max(0, reached - due.length));
  return {
    unfinished: reached < due.length || (states > 0 && unopened.length > 0),
    warnings: [warning, describeUnopened(unopened)],
  };
}
