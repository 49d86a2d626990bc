/** Finds the local states under a folder, and names the app that each becomes. */
import { readdir, stat } from "node:fs/promises";
import { basename, join, posix, resolve } from "node:path";
import { groupBy } from "@/lib/core/lists/group-by";
import { DEFAULT_WORKSPACE } from "@/lib/core/terraform/workspace";

const IGNORED_FOLDERS = new Set([".terraform", ".git", ".statehouse", "node_modules"]);
const WORKSPACE_FOLDER = /(?:^|\/)terraform\.tfstate\.d\/([^/]+)$/;
/** `x.tfstate`, `x.tfstate.backup`, `x.tfstate.1700000000.backup`, and hand-made names like `x.tfstate.bak.2`. */
const STATE_FILE = /^(.+)\.tfstate((?:[._-].*)?[._-](?:backup|bak|old|orig)(?:[._-]?\d.*)?)?$/;

export interface FoundFile {
  /** Relative to the folder, with forward slashes. */
  path: string;
  time: number;
  size: number;
}

export interface FoundApp {
  name: string;
  workspace: string;
  current: FoundFile;
  backups: FoundFile[];
  /** Terraform's lock file lies beside it. */
  locked: boolean;
}

export interface Skipped {
  path: string;
  reason: string;
  /** A state may have been missed. */
  fault?: true;
}

interface StateFile extends FoundFile {
  /** The path of the state that it is, or is a backup of. */
  state: string;
  locked: boolean;
}

export function causeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? (error as Error).message;
}

async function walk(root: string, folder: string, files: StateFile[], skipped: Skipped[]): Promise<void> {
  const entries = await readdir(join(root, folder), { withFileTypes: true });
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const path = posix.join(folder, entry.name);
    const [, stem, backup] = STATE_FILE.exec(entry.name) ?? [];
    try {
      if (entry.isDirectory()) {
        if (!IGNORED_FOLDERS.has(entry.name)) await walk(root, path, files, skipped);
      } else if (stem && !stem.startsWith("._")) {
        const facts = await stat(join(root, path));
        const seconds = /\.(\d{10})\./.exec(backup ?? "")?.[1];
        const time = seconds ? Number(seconds) * 1000 : facts.mtimeMs;
        const locked = entries.some(({ name }) => name === `.${stem}.tfstate.lock.info`);
        const state = posix.join(folder, `${stem}.tfstate`);
        if (facts.isFile()) files.push({ path, time, size: facts.size, state, locked });
      } else if (entry.isSymbolicLink() && (await stat(join(root, path)).catch(() => undefined))?.isDirectory()) {
        skipped.push({ path, reason: "Links to folders are not followed. Import that folder by itself." });
      }
    } catch (error) {
      skipped.push({ path, reason: `It cannot be read (${causeOf(error)}).`, fault: true });
    }
  }
}

/** `base` is the state's path without its workspace folder or its suffix: `shop/terraform`. */
function splitState(state: string): { base: string; workspace: string } {
  const folder = posix.dirname(state);
  return {
    base: posix.join(folder.replace(WORKSPACE_FOLDER, ""), posix.basename(state, ".tfstate")),
    workspace: WORKSPACE_FOLDER.exec(folder)?.[1] ?? DEFAULT_WORKSPACE,
  };
}

/** A `terraform.tfstate` is named after its folder, unless another state has that name. */
function nameBases(bases: string[], rootName: string): Map<string, string> {
  const names = new Map(bases.map((base) => [base, base]));
  const taken = new Set(bases);
  // The top one last, since only its name is not a path.
  for (const base of [...bases.filter((other) => other.endsWith("/terraform")), "terraform"]) {
    const short = base === "terraform" ? rootName : posix.dirname(base);
    if (short === "" || taken.has(short)) continue;
    taken.add(short);
    names.set(base, short);
  }
  return names;
}

function reasonToSkip(current: StateFile | undefined): string | undefined {
  if (!current) return "There are only backups of it. If one of them is current, give it this name.";
  if (current.size === 0) return "It is empty, as Terraform leaves it after moving a state to a backend.";
  if (posix.basename(current.path) === "errored.tfstate")
    return "Terraform left it after a failed write. Use `terraform state push` for it.";
  return undefined;
}

export async function findLocalStates(directory: string): Promise<{ apps: FoundApp[]; skipped: Skipped[] }> {
  const root = resolve(directory);
  const files: StateFile[] = [];
  const skipped: Skipped[] = [];
  await walk(root, "", files, skipped).catch((error: unknown) => {
    throw new Error(`${directory} is not a folder that can be read (${causeOf(error)}). Give one that holds state.`);
  });
  const groups = [...groupBy(files, ({ state }) => state)];
  // Skipped states count too, so that a name does not change when a neighbour is emptied.
  const names = nameBases([...new Set(groups.map(([state]) => splitState(state).base))], basename(root));
  const apps = groups.flatMap(([state, group]): FoundApp[] => {
    const current = group.find(({ path }) => path === state);
    const reason = reasonToSkip(current);
    if (reason) skipped.push({ path: state, reason });
    if (reason || !current) return [];
    const { base, workspace } = splitState(state);
    const backups = group.filter((file) => file !== current && file.size > 0);
    return [{ name: names.get(base) ?? base, workspace, current, backups, locked: current.locked }];
  });
  return { apps, skipped };
}
