/** Which objects without the usual ending hold state. Only their first bytes can tell. */
import pLimit from "p-limit";
import { inBatches } from "@/lib/core/lists/in-batches";
import { looksLikeState } from "@/lib/core/terraform/sniff";
import type { Source } from "@/lib/platform/storage/port/source";
import { isStorageError, type StoredVersion, stampOf, UNVERSIONED } from "@/lib/platform/storage/port/storage";
import { type Ignored, UNSEEN } from "./ignored";
import { type Histories, listNewestOf, patiently } from "./listing";

const SNIFF_BYTES = 4096;
/** The head may be the corrupt one. */
const VERSIONS_TO_TRY = 3;
const ENTRIES_TO_LIST = 16;
const LOOKS_AT_ONCE = 16;
const LOOKS_PER_BATCH = 200;

/** Undefined if an archived version might. */
async function holdsState(source: Source, history: StoredVersion[]): Promise<boolean | undefined> {
  let holds: false | undefined = false;
  const candidates = history.filter((entry) => !entry.deleted && entry.size > 0).slice(0, VERSIONS_TO_TRY);
  for (const entry of candidates) {
    const versionId = entry === history[0] && entry.versionId === UNVERSIONED ? undefined : entry.versionId;
    const start = await patiently(() => source.storage.get(entry.key, { versionId, firstBytes: SNIFF_BYTES })).catch(
      (error: unknown) => {
        if (!isStorageError(error, "archived")) throw error;
        holds = undefined;
      },
    );
    if (start && looksLikeState(start.bytes)) return true;
  }
  return holds;
}

export interface Search {
  source: Source;
  ignored: Ignored;
  /** Absent if the pass listed only heads. */
  histories?: Histories;
  /** When to leave the rest for another pass, so that writes to known apps are not kept waiting. */
  deadline: number;
  onStates(keys: string[]): Promise<unknown>;
}

/** One that cannot be looked at now stops no other, and is tried again next pass. */
export async function recogniseStates(
  { source, ignored, histories, deadline, onStates }: Search,
  keys: readonly string[],
): Promise<{ reached: number; states: number; warning?: string }> {
  let [reached, looked, found] = [0, 0, 0];
  let warning: string | undefined;
  for (const batch of inBatches(keys, LOOKS_PER_BATCH)) {
    if (looked > 0 && Date.now() > deadline) break;
    const states: string[] = [];
    const others: { key: string; stamp: string }[] = [];
    await pLimit(LOOKS_AT_ONCE).map(batch, async (key) => {
      try {
        const history = (histories ?? (await listNewestOf(source, key, ENTRIES_TO_LIST)).histories).get(key);
        if (!history) return;
        const holds = await holdsState(source, history);
        if (holds) states.push(key);
        else others.push({ key, stamp: (holds === undefined ? UNSEEN : "") + (stampOf(history[0]) ?? "") });
        if (holds !== undefined) looked++;
      } catch (error) {
        if (!isStorageError(error)) throw error;
        warning = `Some objects could not be checked for state. ${error.message}`;
      }
    });
    await ignored.add(others);
    if (states.length > 0) await onStates(states);
    reached += batch.length;
    found += states.length;
  }
  return { reached, states: found, warning };
}
