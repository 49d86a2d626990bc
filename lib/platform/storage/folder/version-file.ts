import { createHash } from "node:crypto";
import { type FileHandle, open } from "node:fs/promises";
import * as z from "zod";
import { StorageError, type StoredVersion } from "../port/storage";

/** A version file is this header on one line of JSON, then the object's bytes. */
const headerSchema = z.object({
  deleted: z.boolean(),
  etag: z.string(),
  size: z.number().int().nonnegative(),
  storedAt: z.iso.datetime(),
});
const LONGEST_HEADER = 256;
const DAMAGED = "damaged";

export type VersionFacts = Omit<StoredVersion, "key">;

function md5(bytes: Uint8Array): string {
  return createHash("md5").update(bytes).digest("hex");
}

/** The id names the content too, so a folder put back from a backup never reuses one for other bytes. */
export function versionIdOf(sequence: number, etag: string): string {
  return `${sequence}-${etag.slice(0, 16) || "deleted"}`;
}

export function sequenceOf(versionId: string): number | undefined {
  const digits = versionId.match(/^([1-9]\d{0,14})-\w+$/)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

/** Null makes a delete marker. */
export function encodeVersion(bytes: Uint8Array | null, storedAt: Date): { parts: Uint8Array[]; etag: string } {
  const etag = bytes === null ? "" : md5(bytes);
  const header = JSON.stringify({ deleted: bytes === null, etag, size: bytes?.length ?? 0, storedAt });
  return { parts: [Buffer.from(`${header}\n`), bytes ?? new Uint8Array()], etag };
}

/** A damaged file is listed like any other, so that it shows as unreadable and hides nothing else. */
export function readFacts(path: string, sequence: number): Promise<VersionFacts> {
  return withFile(path, async (file) => (await readHeader(file, sequence)).facts);
}

export function readBytes(path: string, sequence: number, firstBytes = Number.POSITIVE_INFINITY): Promise<Buffer> {
  return withFile(path, async (file) => {
    const { facts, start } = await readHeader(file, sequence);
    if (facts.etag !== DAMAGED && (await file.stat()).size === start + facts.size) {
      if (firstBytes < facts.size) return readPart(file, start, firstBytes);
      const bytes = (await file.readFile()).subarray(start);
      if (md5(bytes) === facts.etag) return bytes;
    }
    throw new StorageError("misconfigured", `The file ${path} is damaged. Restore it from a backup.`);
  });
}

async function readHeader(file: FileHandle, sequence: number): Promise<{ facts: VersionFacts; start: number }> {
  const opening = await readPart(file, 0, LONGEST_HEADER);
  const start = opening.indexOf("\n") + 1;
  try {
    const header = headerSchema.parse(JSON.parse(opening.toString("utf8", 0, start)));
    const versionId = versionIdOf(sequence, header.etag);
    return { facts: { ...header, versionId, storedAt: new Date(header.storedAt) }, start };
  } catch {
    const { size, mtime } = await file.stat();
    const versionId = versionIdOf(sequence, DAMAGED);
    return { facts: { versionId, deleted: false, etag: DAMAGED, size, storedAt: mtime }, start };
  }
}

async function readPart(file: FileHandle, position: number, length: number): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read(Buffer.alloc(length), 0, length, position);
  return buffer.subarray(0, bytesRead);
}

async function withFile<T>(path: string, use: (file: FileHandle) => Promise<T>): Promise<T> {
  const file = await open(path, "r");
  try {
    return await use(file);
  } finally {
    await file.close();
  }
}
