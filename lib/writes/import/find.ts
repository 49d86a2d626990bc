/** Finds the local states under a folder, or takes one file, and names the app that each becomes. */
import type { Dirent } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { basename, dirname, join, posix, resolve, sep } from "node:path";
import { groupBy } from "@/lib/core/lists/group-by";
import { DEFAULT_WORKSPACE } from "@/lib/core/terraform/workspace";

const IGNORED_FOLDERS = new Set([".terraform", ".git", ".statehouse", "node_modules"]);
const ENDING = /(?<=.)(\.tfstate)?(\.json)?(\.gz)?$/i;
const WORKSPACE_FOLDER = /(?:^|\/)terraform\.tfstate\.d\/([^/]+)$/;
/** `x.tfstate`, `x.tfstate.backup`, `x.tfstate.1700000000.backup`, and hand-made names like `x.tfstate.bak.2`. */
const STATE_FILE = /^(.+)\.tfstate((?:[._-].*)?[._-](?:backup|bak|old|orig)(?:[._-]?\d.*)?)?$/;
/** `prod.tfstate.json`, `PROD.TFSTATE`: perhaps a state, perhaps a copy of one. */
const LOOKALIKE = /^(?!\._)(?!.*\.(lock\.info|\w*lock)$).*tfstate/is;

const NOT_NAMED_SO = "Its name does not end in .tfstate. If it is a current state, import that file by itself.";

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
  /** Another state is shown under this name too, so the name alone does not say which is meant. */
  hasNamesake: boolean;
}

export interface Found {
  /** The folder that paths are relative to. */
  root: string;
  apps: FoundApp[];
  skipped: Skipped[];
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

/** Undefined for anything but a plain file. */
async function stateFile(root: string, path: string, beside: Dirent[]): Promise<StateFile | undefined> {
  const [, stem, backup] = STATE_FILE.exec(posix.basename(path)) ?? [];
  const facts = await stat(join(root, path));
  const seconds = /\.(\d{10})\./.exec(backup ?? "")?.[1];
  const time = seconds ? Number(seconds) * 1000 : facts.mtimeMs;
  const state = stem ? posix.join(posix.dirname(path), `${stem}.tfstate`) : path;
  const locked = beside.some(({ name }) => name === `.${posix.basename(state)}.lock.info`);
  return facts.isFile() ? { path, time, size: facts.size, state, locked } : undefined;
}

async function walk(root: string, folder: string, files: StateFile[], skipped: Skipped[]): Promise<void> {
  const entries = await readdir(join(root, folder), { withFileTypes: true });
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const path = posix.join(folder, entry.name);
    try {
      if (entry.isDirectory()) {
        if (!IGNORED_FOLDERS.has(entry.name)) await walk(root, path, files, skipped);
      } else if (entry.isSymbolicLink() && (await stat(join(root, path)).catch(() => undefined))?.isDirectory()) {
        skipped.push({ path, reason: "Links to folders are not followed. Import that folder by itself." });
      } else if (STATE_FILE.test(entry.name) && !entry.name.startsWith("._")) {
        const file = await stateFile(root, path, entries);
        if (file) files.push(file);
        else skipped.push({ path, reason: "It is not a plain file." });
      } else if (LOOKALIKE.test(entry.name)) {
        skipped.push({ path, reason: NOT_NAMED_SO });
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
    base: posix.join(folder.replace(WORKSPACE_FOLDER, ""), posix.basename(state).replace(ENDING, "")),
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

function nameApps(root: string, files: StateFile[], skipped: Skipped[]): Found {
  const groups = [...groupBy(files, ({ state }) => state)];
  // Skipped states count too, so that a name does not change when a neighbour is emptied.
  const names = nameBases([...new Set(groups.map(([state]) => splitState(state).base))], basename(root));
  const given = new Set(names.values());
  const apps = groups.flatMap(([state, group]): FoundApp[] => {
    const current = group.find(({ path }) => path === state);
    const reason = reasonToSkip(current);
    if (reason) skipped.push({ path: state, reason });
    if (reason || !current) return [];
    const { base, workspace } = splitState(state);
    const name = names.get(base) ?? base;
    const backups = group.filter((file) => file !== current && file.size > 0);
    return [{ name, workspace, current, backups, locked: current.locked, hasNamesake: given.has(`${name}/terraform`) }];
  });
  return { root, apps, skipped };
}

/** One file, whatever it is called, with the backups beside it. */
async function findOne(file: string): Promise<Found> {
  const workspace = WORKSPACE_FOLDER.exec(dirname(file).replaceAll(sep, "/"))?.[1];
  const [root, folder] = workspace
    ? [resolve(file, "../../.."), `terraform.tfstate.d/${workspace}`]
    : [dirname(file), ""];
  const path = posix.join(folder, basename(file));
  const entries = await readdir(dirname(file), { withFileTypes: true }).catch((): Dirent[] => []);
  const current = await stateFile(root, path, entries);
  if (current?.state !== path) {
    const reason = current
      ? "It is named like a backup. If it is the current state, rename it."
      : "It is not a plain file.";
    return { root, apps: [], skipped: [{ path, reason, fault: true }] };
  }
  const files = [current];
  for (const { name } of entries.filter((entry) => entry.name.startsWith(basename(file)) && entry.isFile())) {
    const backup = await stateFile(root, posix.join(folder, name), entries);
    if (backup?.state === path && backup.path !== path) files.push(backup);
  }
  const found = nameApps(root, files, []);
  return { ...found, skipped: found.skipped.map((entry) => ({ ...entry, fault: true })) };
}

async function findUnder(root: string): Promise<Found> {
  const [files, skipped]: [StateFile[], Skipped[]] = [[], []];
  await walk(root, "", files, skipped);
  const found = nameApps(root, files, skipped);
  // Otherwise a folder whose states are all named oddly would pass for one that was imported.
  if (found.apps.length === 0) for (const entry of skipped) if (entry.reason === NOT_NAMED_SO) entry.fault = true;
  return found;
}

export async function findLocalStates(path: string): Promise<Found> {
  try {
    return await ((await stat(path)).isDirectory() ? findUnder : findOne)(resolve(path));
  } catch (error) {
    throw new Error(`${path} cannot be read (${causeOf(error)}). Give a state file, or a folder that holds some.`);
  }
}
