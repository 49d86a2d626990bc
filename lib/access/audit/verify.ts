/** Weighs the chain against the checkpoints, and says what is left open. */
import { plural } from "@/lib/core/text/words";
import type { Queryable } from "@/lib/platform/db/database";
import type { Keys } from "@/lib/platform/runtime/keys";
import { ACCEPT, type Checkpoint, isGenuine, LOSS, logId, ownerOf, RESTORE } from "./checkpoint";
import type { Evidence, Found } from "./evidence";
import { type Chain, readChain } from "./read-chain";
import type { AuditEntry } from "./tables";
import type { Problem, Verdict } from "./verdict";

type SecretKeys = Keys & { secret: string };

/** A point that the log once reached, and no longer leads through. */
interface Loss {
  seq: number;
  at: string;
  place: string;
}

interface Weighed {
  held: Found[];
  losses: Loss[];
  /** The end of an earlier log of this Statehouse, whose place this one has taken. */
  replaced?: Found;
  limits: string[];
}

function moment(time: Date | string): string {
  return `${new Date(time).toISOString().slice(0, 19).replace("T", " ")} UTC`;
}

function eventsOf(chain: Chain, action: string): AuditEntry[] {
  return chain.events.filter((event) => event.action === action);
}

function recordedLoss({ details }: AuditEntry): Loss {
  const { reachedEntry, reachedAt, checkpoint } = JSON.parse(details);
  return { seq: reachedEntry, at: reachedAt, place: checkpoint };
}

/** Whoever has only the database cannot change the secret. A log that went on after this one began is a second server's. */
function wasReplaced({ log, owner, at }: Checkpoint, { firstSignedAt }: Chain, secret: string): boolean {
  return owner === ownerOf(secret, log) && !(firstSignedAt && firstSignedAt < new Date(at));
}

function weigh(chain: Chain, { hashKey, secret }: SecretKeys, found: Found[]): Weighed {
  const restores = eventsOf(chain, RESTORE);
  const logs = [undefined, ...restores].map((restore) => logId(hashKey, restore));
  const weighed: Weighed = { held: [], losses: eventsOf(chain, LOSS).map(recordedLoss), limits: [] };
  const others = new Map<string, string>();
  for (const { place, checkpoint } of found.toSorted((a, b) => a.checkpoint.at.localeCompare(b.checkpoint.at))) {
    const { log, seq, hash, at } = checkpoint;
    const leftAt = restores[logs.indexOf(log)];
    if (!logs.includes(log)) {
      const isCopy = isGenuine(hashKey, checkpoint);
      if (!isCopy && wasReplaced(checkpoint, chain, secret)) weighed.replaced = { place, checkpoint };
      const what = isCopy
        ? "a restored copy of this log. Unless that is another server, this database was put back to before the restore"
        : "another log. Unless that is another or an earlier Statehouse, this whole database was replaced";
      others.set(what, `A checkpoint in ${place}, of ${moment(at)}, belongs to ${what}.`);
    } else if (!isGenuine(hashKey, checkpoint)) {
      weighed.limits.push(`A checkpoint in ${place} was altered, and was not used.`);
    } else if (chain.held.has(hash)) {
      weighed.held.push({ place, checkpoint });
    } else if (leftAt && seq >= leftAt.seq) {
      const gone = `The original log went on to entry ${seq}, at ${moment(at)}, and what it gained after the backup is not here.`;
      others.set(log, `Entry ${leftAt.seq} restored a backup. ${gone}`);
    } else {
      weighed.losses.push({ seq, at, place });
    }
  }
  return { ...weighed, limits: [...weighed.limits, ...others.values()] };
}

function cutAt({ seq, at, place }: Loss, { end }: Chain): Problem {
  const message = `Entries were cut from the log, or rewritten. By the checkpoint in ${place}, it had reached entry ${seq} at ${moment(at)}, and it no longer leads through that entry.`;
  return { kind: "cut", seq: Math.min(seq, end.seq + 1), message };
}

function replacement({ place, checkpoint: { seq, at } }: Found): Problem {
  const message = `The whole log was replaced, as happens when the database is emptied. By the checkpoint in ${place}, an earlier log with this STATEHOUSE_SECRET had reached entry ${seq} at ${moment(at)}, and none of it is here.`;
  return { kind: "cut", seq: 1, message };
}

function openEnd(held: Found[]): string {
  const newest = held.at(-1)?.checkpoint;
  return newest
    ? `Entries after entry ${newest.seq}, of ${moment(newest.at)}, could have been removed unnoticed: no checkpoint is newer.`
    : "The newest entries could have been removed unnoticed: no checkpoint was found in a bucket or the data folder. Check against the server's log, or a head noted earlier.";
}

function unsignedStart({ unsigned, firstSignedAt }: Chain, { unsignedHead }: Keys): string[] {
  if (unsigned === 0) return [];
  const since = firstSignedAt ? ` The first signed entry is of ${moment(firstSignedAt)}.` : "";
  const until = unsignedHead === undefined ? "" : " before the upgrade";
  return [`The log is unsigned up to entry ${unsigned}, and could have been rewritten${until}.${since}`];
}

export interface Checked extends Partial<Evidence> {
  /** A head from an earlier check, which must still be in the chain. */
  notedHead?: string;
  signal?: AbortSignal;
}

export async function verifyChain(db: Queryable, keys: SecretKeys, checked: Checked = {}): Promise<Verdict> {
  const { notedHead, found = [], unread = [], signal } = checked;
  const wanted = new Set([notedHead, ...found.map(({ checkpoint }) => checkpoint.hash)]);
  const chain = await readChain(db, keys, wanted, signal);
  const entries = chain.end.seq;
  const broken = (problem: Problem): Verdict => {
    return {
      ok: false,
      entries,
      head: null,
      problem,
      message: problem.message,
      checkpoints: [],
      lossAccepted: false,
      limits: [],
    };
  };
  if (chain.problem) return broken(chain.problem);

  const notedAt = chain.held.get(notedHead ?? "");
  if (notedHead !== undefined && notedAt === undefined) {
    const message = `The noted head is not in the log, which ends at entry ${entries}. Its tail was cut or rewritten, or the hash is from another log.`;
    return broken({ kind: "cut", seq: entries + 1, message });
  }
  const { held, losses, replaced, limits } = weigh(chain, keys, found);
  const accepted = eventsOf(chain, ACCEPT);
  const open = losses.findLast((loss) => !accepted.some(({ at }) => at > new Date(loss.at)));
  if (open) return broken(cutAt(open, chain));
  if (replaced && accepted.length === 0) return broken(replacement(replaced));

  const newestOfPlace = new Map(held.map(({ place, checkpoint: { seq, at } }) => [place, { place, seq, at }]));
  const checkpoints = [...newestOfPlace.values()];
  const message = [
    `${plural(entries, "entry", "entries")} checked.`,
    ...(notedAt === undefined ? [] : [`The noted head is entry ${notedAt}.`]),
    ...checkpoints.map(({ place, seq }) => `The checkpoint in ${place} is entry ${seq}.`),
  ].join(" ");
  return {
    ...{ ok: true, entries, head: chain.end.hash || null, problem: null, message, checkpoints },
    lossAccepted: accepted.length > 0,
    limits: [
      ...accepted.map(({ seq, at }) => `Entries were lost before ${moment(at)}. Entry ${seq} accepted that.`),
      openEnd(held),
      ...unsignedStart(chain, keys),
      ...new Set([...limits, ...unread]),
      "Whoever has STATEHOUSE_SECRET as well as the database can sign entries. Titles and reasons are not signed.",
    ],
  };
}
