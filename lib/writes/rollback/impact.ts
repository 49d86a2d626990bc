/** What a rollback does that a later plan would not say. Pure. */
import { type Change, type Diff, displacedKey } from "@/lib/core/diff/model";
import { PLACEHOLDER_ID } from "@/lib/core/diff/object-identity";
import { formatKey } from "@/lib/core/terraform/address";
import { isMap, type Shown } from "@/lib/core/terraform/value";

export interface Impact {
  /** Real objects that the state would no longer know. */
  orphaned: string[];
  /** Records of objects that have left the state since. */
  resurrected: string[];
  /** Secrets that go back to an old value, or come back with their resource. */
  revertedSecrets: { address: string; attributes: string[] }[];
  importBlocks: string;
}

function idOf(object: Shown): string | undefined {
  const id = isMap(object) ? object.id : undefined;
  return typeof id === "string" && id !== "" ? id : undefined;
}

/** Names an object wherever it lies, as far as its id allows. */
function identify({ type, key }: Change, object: Shown): string {
  const id = idOf(object);
  return id === undefined || PLACEHOLDER_ID.test(id) ? key : `${type} ${id}`;
}

function commentedOut(caution: string, blocks: string): string {
  return blocks && `# ${caution}\n${blocks.replace(/^(?=.)/gm, "# ")}`;
}

function plainBlock({ address, before }: Change): string {
  const id = idOf(before);
  const quoted = id === undefined ? '"" # The state shows no id for it. Fill it in.' : formatKey(id).slice(1, -1);
  return `import {\n  to = ${address}\n  id = ${quoted}\n}`;
}

/** `state rm` is advised only for a record whose object is gone. */
function importBlock(change: Change, ghosts: ReadonlySet<Change>): string {
  const block = plainBlock(change);
  if (change.deposed) return commentedOut("A deposed object: give it an address of its own.", block);
  if (change.action !== "replace" && change.key !== displacedKey(change)) return block;
  return ghosts.has(change)
    ? `# Another object has this address after the rollback. Remove it with \`state rm\` first.\n${block}`
    : commentedOut("An object that still exists has this address. Give this one an address of its own.", block);
}

const WAS_AT = /^This object was at (.*) before\.$/s;

/** An object can also become deposed, or current again, which the diff reports in a note. */
function originOf(change: Change): string | undefined {
  return change.notes.map((note) => WAS_AT.exec(note)?.[1]).find(Boolean);
}

function managedIn(diff: Diff): Change[] {
  return diff.changes.filter(({ mode }) => mode === "managed");
}

function departures(diff: Diff): Change[] {
  const movedAway = new Set(managedIn(diff).map(originOf));
  return managedIn(diff).filter(
    ({ action, key }) => (action === "delete" || action === "replace") && !movedAway.has(key),
  );
}

function arrivals(diff: Diff): Change[] {
  return managedIn(diff).filter(
    (change) => (change.action === "create" || change.action === "replace") && !originOf(change),
  );
}

/** The objects that only the earlier side holds. */
export function lossesIn(diff: Diff): Set<string> {
  return new Set(departures(diff).map((change) => identify(change, change.before)));
}

/** The objects that only the later side holds. */
export function arrivalsIn(diff: Diff): Set<string> {
  return new Set(arrivals(diff).map((change) => identify(change, change.after)));
}

/** Objects that an earlier rollback left out of the state, and that no apply has met since. */
export interface Strays {
  objects: ReadonlySet<string>;
  /** From the last version that held them to the one being restored. */
  diff: Diff;
}

const LEFT_OUT = "An earlier rollback left these out of the state. Import them unless they were deleted by hand.";

function dropped({ objects, diff }: Strays): Change[] {
  return departures(diff).filter((change) => objects.has(identify(change, change.before)));
}

/** `diff` runs from what the applies last wrote to the version being restored. `putBack` was restored since that. */
export function impactOf(diff: Diff, strays: Strays[] = [], putBack?: Strays): Impact {
  const lost = lossesIn(diff);
  const lostAgain = putBack ? dropped(putBack).filter((change) => !lost.has(identify(change, change.before))) : [];
  const orphans = [...departures(diff), ...lostAgain];
  const stillLeftOut = strays
    .flatMap(dropped)
    .filter((change) => !putBack?.objects.has(identify(change, change.before)));
  const existing = putBack ? [...strays, putBack] : strays;
  const ghosts = new Set(
    arrivals(diff).filter((change) => !existing.some(({ objects }) => objects.has(identify(change, change.after)))),
  );
  const outputs = diff.outputs.map((output) => ({ ...output, address: `output.${output.name}` }));
  const addresses = (changes: Change[]): string[] => [...new Set(changes.map(({ address }) => address))];
  const blocks = orphans.map((change) => importBlock(change, ghosts));
  return {
    orphaned: addresses([...orphans, ...stillLeftOut]),
    resurrected: addresses([...ghosts]),
    revertedSecrets: [...managedIn(diff), ...outputs].flatMap(({ address, attributes }) => {
      const rows = attributes.filter((row) => row.sensitive && row.op !== "remove" && !row.only);
      return rows.length > 0 ? [{ address, attributes: rows.map(({ label }) => label).filter(Boolean) }] : [];
    }),
    importBlocks: [...blocks, commentedOut(LEFT_OUT, stillLeftOut.map(plainBlock).join("\n\n"))]
      .filter(Boolean)
      .join("\n\n"),
  };
}

/**
 * A state of another lineage destroyed nothing of this one, so only `own` says what comes back. What `foreign` holds
 * is forgotten too, but may be another app's, so its import blocks must not work as pasted.
 */
export function acrossLineages(own: Impact, foreign: Impact): Impact {
  const caution = "From the state of another lineage. Import these only if they belong to this app.";
  const blocks = commentedOut(caution, foreign.importBlocks);
  return {
    ...own,
    orphaned: [...new Set([...own.orphaned, ...foreign.orphaned])],
    importBlocks: [own.importBlocks, blocks].filter(Boolean).join("\n\n"),
  };
}
