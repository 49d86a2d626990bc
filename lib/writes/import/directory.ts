/** Imports every app under a folder, or one file. One that fails stops no other. */
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { MAX_FILE_BYTES } from "@/lib/core/terraform/limits";
import { describeError } from "@/lib/platform/process/errors";
import { causeOf, type FoundApp, type FoundFile, findLocalStates, type Skipped } from "./find";
import type { ImportOptions, ImportResult, LocalApp, LocalFile } from "./model";

export type Importer = (options: ImportOptions, app: LocalApp) => Promise<ImportResult>;

export interface DirectoryOptions {
  prefix?: string;
  source?: string;
  dryRun?: boolean;
}

export type AppReport = { path: string; name: string; workspace: string } & (
  | ImportResult
  | { status: "failed"; error: string }
);

export interface Report {
  dryRun: boolean;
  apps: AppReport[];
  skipped: Skipped[];
}

/** Every other app would fail in the same way. */
const FATAL_CODES = new Set(["unauthenticated", "redirect", "not-writable", "no-such-source", "cannot-start"]);

async function readApp(directory: string, found: FoundApp, notes: string[]): Promise<LocalApp> {
  const read = async ({ path, time }: FoundFile): Promise<LocalFile> => {
    const bytes = await readFile(join(directory, path)).catch((error: unknown) => {
      throw new Error(`It cannot be read (${causeOf(error)}).`);
    });
    return { path, time, bytes };
  };
  const limit = `${MAX_FILE_BYTES / 2 ** 20} MB`;
  let room = MAX_FILE_BYTES - found.current.size;
  if (room < 0) throw new Error(`It is larger than the limit of ${limit}. Split the state.`);
  const app: LocalApp = { current: await read(found.current), backups: [] };
  for (const backup of found.backups.toSorted((a, b) => b.time - a.time)) {
    try {
      if (backup.size > room) throw new Error(`One app's files may add up to ${limit}.`);
      app.backups.push(await read(backup));
      room -= backup.size;
    } catch (error) {
      notes.push(`${backup.path} is left out. ${describeError(error)}`);
    }
  }
  if (found.locked) notes.push("Terraform's lock file lies beside it. If a run is in progress, import again after it.");
  return app;
}

export async function importDirectory(
  path: string,
  { prefix = "", source, dryRun = false }: DirectoryOptions,
  importer: Importer,
  onApp: (report: AppReport) => void = () => {},
): Promise<Report> {
  const found = await findLocalStates(path);
  if (found.apps.length + found.skipped.length === 0)
    throw new Error(`There is no .tfstate file under ${path}. Give a state file, or a folder that holds some.`);
  const folder = prefix.replace(/^\/+|\/+$/g, "");
  const apps: AppReport[] = [];
  for (const app of found.apps) {
    const { workspace, current } = app;
    const name = folder ? `${folder}/${app.name}` : app.name;
    const notes: string[] = [];
    let report: AppReport;
    try {
      const options = { name: app.hasNamesake ? `${name}.tfstate` : name, workspace, source, dryRun };
      const result = await importer(options, await readApp(found.root, app, notes));
      report = { path: current.path, name, workspace, ...result, notes: [...notes, ...result.notes] };
    } catch (error) {
      const { code = "" } = error as NodeJS.ErrnoException;
      if (FATAL_CODES.has(code) || (code === "unreachable" && apps.length === 0)) throw error;
      report = { path: current.path, name, workspace, status: "failed", error: describeError(error) };
    }
    apps.push(report);
    onApp(report);
  }
  return { dryRun, apps, skipped: found.skipped };
}
