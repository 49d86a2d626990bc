import { randomUUID } from "node:crypto";
import { link, mkdir, open, readdir, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";

const ABANDONED_AFTER_MS = 60 * 60 * 1000;

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

export async function namesIn(directory: string): Promise<string[]> {
  try {
    return await readdir(directory);
  } catch (error) {
    if (errorCode(error) === "ENOENT") return [];
    throw error;
  }
}

async function syncDirectory(directory: string): Promise<void> {
  // Windows cannot open a directory, and journals its entries itself.
  if (process.platform === "win32") return;
  const handle = await open(directory, "r");
  try {
    await handle.sync();
  } finally {
    await handle.close();
  }
}

export async function makeDirectory(directory: string): Promise<void> {
  const firstCreated = await mkdir(directory, { recursive: true, mode: 0o700 });
  for (let path = directory; ; path = dirname(path)) {
    await syncDirectory(dirname(path));
    if (firstCreated === undefined || path === firstCreated || path === dirname(path)) return;
  }
}

/**
 * Makes `path` appear whole or not at all, and returns false if it exists. A link is as atomic as a rename but
 * never replaces its target, so it settles a race between processes with no lock for a dead one to leave behind.
 */
export async function createOnce(path: string, parts: Uint8Array[], staging: string): Promise<boolean> {
  const draft = join(staging, randomUUID());
  try {
    const handle = await open(draft, "wx", 0o600);
    try {
      for (const part of parts) await handle.writeFile(part);
      await handle.sync();
    } finally {
      await handle.close();
    }
    await link(draft, path);
    await syncDirectory(dirname(path));
    return true;
  } catch (error) {
    if (errorCode(error) === "EEXIST") return false;
    throw error;
  } finally {
    await rm(draft, { force: true });
  }
}

/** Removes what a killed writer left. A recent draft may belong to a live one. */
export async function sweepDrafts(staging: string): Promise<void> {
  for (const name of await namesIn(staging)) {
    const path = join(staging, name);
    const found = await stat(path).catch(() => undefined);
    if (found !== undefined && Date.now() - found.mtimeMs > ABANDONED_AFTER_MS) await rm(path, { force: true });
  }
}
