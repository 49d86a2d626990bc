/** `statehouse audit verify FILE`: a download of evidence, zipped or unpacked, or an export of the log as JSON Lines. */
import { readdir, readFile, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { unzipSync } from "fflate";
import type { Verdict } from "@/lib/access/audit/verdict";
import { checkDownload, checkLog, isLog } from "@/lib/insight/evidence/check";
import { FILES } from "@/lib/insight/evidence/names";

type Files = Map<string, Uint8Array>;

const NAMES: string[] = Object.values(FILES);
const WANTED = "Give the zip file from Download evidence, its unpacked folder, or the log's export as JSON Lines.";

async function readFolder(folder: string): Promise<Files> {
  const names = (await readdir(folder)).filter((name) => NAMES.includes(name));
  return new Map(await Promise.all(names.map(async (name) => [name, await readFile(join(folder, name))] as const)));
}

/** Zipping the unpacked folder again puts its name before each file's. */
function readZip(path: string, bytes: Buffer): Files {
  try {
    const files = unzipSync(bytes, { filter: ({ name }) => NAMES.includes(basename(name)) });
    return new Map(Object.entries(files).map(([name, content]) => [basename(name), content]));
  } catch {
    throw new Error(`${path} is not a whole zip file. Download it again.`);
  }
}

/** PowerShell's `>` saves a download as UTF-16. */
function asUtf8(bytes: Buffer): Buffer {
  return bytes[0] === 0xff && bytes[1] === 0xfe ? Buffer.from(new TextDecoder("utf-16le").decode(bytes)) : bytes;
}

async function readPath(path: string): Promise<Files | Buffer> {
  try {
    return (await stat(path)).isDirectory() ? await readFolder(path) : await readFile(path);
  } catch (error) {
    throw new Error(`Cannot read ${path} (${(error as NodeJS.ErrnoException).code}). ${WANTED}`);
  }
}

export async function verifyFile(path: string, head: string | undefined): Promise<Verdict> {
  const read = await readPath(path);
  if (!(read instanceof Map) && read.subarray(0, 2).toString() !== "PK") {
    const log = asUtf8(read);
    if (!isLog(log)) throw new Error(`${path} holds no audit log. ${WANTED}`);
    return checkLog(log, head);
  }
  const files = read instanceof Map ? read : readZip(path, read);
  if (!files.has(FILES.checksums)) throw new Error(`${path} has no ${FILES.checksums}. ${WANTED}`);
  return checkDownload(files, head);
}
