/** Where checkpoints are kept: one small file for each log, replaced as the log grows. */
import { randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { Source } from "@/lib/platform/storage/port/source";
import { OWN_FOLDER } from "@/lib/platform/storage/port/state-names";

const SUFFIX = ".json";
const MOST_BYTES = 4096;
const BUCKET_TIMEOUT_MS = 15_000;

export interface Place {
  /** Completes "the checkpoint in …". */
  name: string;
  logs(): Promise<string[]>;
  read(log: string): Promise<string | undefined>;
  write(log: string, text: string): Promise<void>;
}

function logsAmong(names: string[]): string[] {
  return names.flatMap((name) => (name.endsWith(SUFFIX) ? [name.slice(0, -SUFFIX.length)] : []));
}

function unlessAbsent(error: NodeJS.ErrnoException): undefined {
  if (error.code !== "ENOENT") throw error;
}

/** Rejects once the signal is aborted. The work itself may still end later. */
export function until<T>(signal: AbortSignal, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(signal.reason);
    signal.addEventListener("abort", giveUp);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", giveUp));
    if (signal.aborted) giveUp();
  });
}

export function folderPlace(dataDirectory: string): Place {
  const folder = join(dataDirectory, "audit");
  return {
    name: "the data folder",
    logs: async () => logsAmong((await readdir(folder).catch(unlessAbsent)) ?? []),
    read: (log) => readFile(join(folder, log + SUFFIX), "utf8").catch(unlessAbsent),
    async write(log, text) {
      await mkdir(folder, { recursive: true });
      const draft = join(folder, `${randomUUID()}.draft`);
      try {
        await writeFile(draft, text, { flush: true });
        await rename(draft, join(folder, log + SUFFIX));
      } finally {
        await rm(draft, { force: true });
      }
    },
  };
}

function bucketPlace({ id, settings, storage }: Source): Place {
  const folder = `${settings.prefix}${OWN_FOLDER}audit/`;
  const inTime = <T>(call: Promise<T>): Promise<T> => until(AbortSignal.timeout(BUCKET_TIMEOUT_MS), call);
  async function logs(): Promise<string[]> {
    const names: string[] = [];
    for await (const page of storage.listHeads(folder)) names.push(...page.map(({ key }) => key.slice(folder.length)));
    return logsAmong(names);
  }
  return {
    name: id,
    logs: () => inTime(logs()),
    async read(log) {
      const object = await inTime(storage.get(folder + log + SUFFIX, { firstBytes: MOST_BYTES }));
      return object ? Buffer.from(object.bytes).toString() : undefined;
    },
    write: async (log, text) => void (await inTime(storage.put(folder + log + SUFFIX, Buffer.from(text)))),
  };
}

/** Those marked writable first. The folder store is left out, since it lies in the data folder. */
export function bucketPlaces({ sources }: Pick<Runtime, "sources">): Place[] {
  return sources
    .filter(({ backend }) => backend !== undefined)
    .sort((a, b) => Number(b.settings.writable) - Number(a.settings.writable))
    .map(bucketPlace);
}
