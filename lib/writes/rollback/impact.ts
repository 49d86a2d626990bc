/** What a rollback does that a later plan would not say. Pure. */
import type { Change, Diff } from "@/lib/core/diff/model";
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

function importBlock(change: Change, taken: boolean): string {
  const id = idOf(change.before);
  const quoted = id === undefined ? '"" # The state shows no id for it. Fill it in.' : formatKey(id).slice(1, -1);
  const block = `import {\n  to = ${change.address}\n  id = ${quoted}\n}`;
  if (change.deposed) return `# A deposed object: give it an address of its own.\n${block.replace(/^/gm, "# ")}`;
  return taken
    ? `# Another object has this address after the rollback. Remove it with \`state rm\` first.\n${block}`
    : block;
}

const WAS_AT = /^This object was at (.*) before\.$/s;

/** `diff` runs from what exists now to the version being restored. */
export function impactOf(diff: Diff): Impact {
  const managed = diff.changes.filter(({ mode }) => mode === "managed");
  // An object can also move onto an address that another has left, which the diff reports in a note.
  const originOf = (change: Change): string | undefined =>
    change.notes.map((note) => WAS_AT.exec(note)?.[1]).find(Boolean);
  const movedAway = new Set(managed.map(originOf));
  const orphans = managed.filter(
    ({ action, key }) => (action === "delete" || action === "replace") && !movedAway.has(key),
  );
  const ghosts = managed.filter(
    (change) => (change.action === "create" || change.action === "replace") && !originOf(change),
  );
  const holders = [...managed, ...diff.outputs.map((output) => ({ ...output, address: `output.${output.name}` }))];
  const addresses = (changes: Change[]): string[] => [...new Set(changes.map(({ address }) => address))];
  return {
    orphaned: addresses(orphans),
    resurrected: addresses(ghosts),
    revertedSecrets: holders.flatMap(({ address, attributes }) => {
      const rows = attributes.filter((row) => row.sensitive && row.op !== "remove" && !row.only);
      return rows.length > 0 ? [{ address, attributes: rows.map(({ label }) => label).filter(Boolean) }] : [];
    }),
    importBlocks: orphans.map((change) => importBlock(change, change.action === "replace")).join("\n\n"),
  };
}

/**
 * A state of another lineage destroyed nothing of this one, so only `own` says what comes back. What `foreign` holds
 * is forgotten too, but may be another app's, so its import blocks must not work as pasted.
 */
export function acrossLineages(own: Impact, foreign: Impact): Impact {
  const caution = "# From the state of another lineage. Import these only if they belong to this app.";
  const blocks = foreign.importBlocks && `${caution}\n${foreign.importBlocks.replace(/^(?=.)/gm, "# ")}`;
  return {
    ...own,
    orphaned: [...new Set([...own.orphaned, ...foreign.orphaned])],
    importBlocks: [own.importBlocks, blocks].filter(Boolean).join("\n\n"),
  };
}
