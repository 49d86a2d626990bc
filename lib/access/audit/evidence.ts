/** What lies outside the database, gathered for a check of the log. */
import { describeError } from "@/lib/platform/process/errors";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { type Checkpoint, parseCheckpoint } from "./checkpoint";
import { bucketPlaces, folderPlace, type Place } from "./places";

export interface Found {
  place: string;
  checkpoint: Checkpoint;
}

export interface Evidence {
  found: Found[];
  /** A sentence for each place or file that could not be read. */
  unread: string[];
}

async function evidenceIn(place: Place): Promise<Evidence> {
  const evidence: Evidence = { found: [], unread: [] };
  try {
    for (const log of await place.logs()) {
      const checkpoint = parseCheckpoint((await place.read(log)) ?? "");
      if (checkpoint) evidence.found.push({ place: place.name, checkpoint });
      else evidence.unread.push(`A checkpoint in ${place.name} is damaged, and was not used.`);
    }
  } catch (error) {
    evidence.unread.push(`The checkpoints in ${place.name} could not be read. ${describeError(error)}`);
  }
  return evidence;
}

/** Call it before the log is read, so that no checkpoint is newer than what is checked. */
export async function gatherEvidence(
  runtime: Pick<Runtime, "settings" | "sources" | "memory">,
  fromServerLog: Checkpoint[] = [],
): Promise<Evidence> {
  const places = [folderPlace(runtime.settings.dataDirectory), ...bucketPlaces(runtime)];
  const stored = await Promise.all(places.map(evidenceIn));
  const remembered = runtime.memory.checkpoints?.newest;
  return {
    found: [
      ...stored.flatMap(({ found }) => found),
      ...fromServerLog.map((checkpoint) => ({ place: "the server's log", checkpoint })),
      ...(remembered ? [{ place: "the server's memory", checkpoint: remembered }] : []),
    ],
    unread: stored.flatMap(({ unread }) => unread),
  };
}
