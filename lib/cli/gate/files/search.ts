/** Finds the saved plans in a folder, by what they hold. */
import { open, readdir, readFile, stat } from "node:fs/promises";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { isCachedModule, NEVER_SEARCHED, TERRAGRUNT_CACHE, upFrom } from "../checkout";
import { isEncryptedPlan } from "../plan-file";

const HEAD_BYTES = 64;
/** Where a zip gives the length and the name of its first member. */
const [NAME_LENGTH_AT, NAME_AT] = [26, 30];
const PLAN_MEMBER = /^(tfplan|tfstate|tfstate-prev|tfconfig\/.*)$/;

const PLAN_NAME = /(^|[._-])tfplan($|[._-])|.\.plan$/i;
/** Pipelines keep renderings and checksums beside a plan, and scripts that make one. */
const OTHER_FORMAT =
  /\.(json|txt|text|md|log|html|ya?ml|sh|ps1|py|[jt]s|go|rego|sentinel|hcl|tf|sha\d*(sum)?|sig|gz)$/i;
/** These are as often a script, or the text of a plan. */
const DOUBTFUL_NAME = /(^|[._-])plan(\.(out|bin|binary|zip))?$/i;

async function headOf(path: string): Promise<Buffer> {
  const file = await open(path);
  try {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(HEAD_BYTES), 0, HEAD_BYTES, 0);
    return buffer.subarray(0, bytesRead);
  } finally {
    await file.close();
  }
}

function startsAsPlan(head: Buffer): boolean {
  if (head.length < NAME_AT || head.toString("latin1", 0, 2) !== "PK") return false;
  return PLAN_MEMBER.test(head.toString("latin1", NAME_AT, NAME_AT + head.readUInt16LE(NAME_LENGTH_AT)));
}

/** A file that only its name gives away is taken too, so that it is reported and no stack goes missing. */
async function isMeantAsPlan(path: string): Promise<boolean> {
  const name = basename(path);
  if (PLAN_NAME.test(name) && !OTHER_FORMAT.test(name)) return true;
  try {
    if (!(await stat(path)).isFile()) return false;
    const head = await headOf(path);
    if (startsAsPlan(head)) return true;
    if (/^\{\s*"(meta|encrypted_data)"/.test(head.toString()) && isEncryptedPlan(await readFile(path))) return true;
    return DOUBTFUL_NAME.test(name) && (head.length === 0 || head.toString("latin1", 0, 2) === "PK");
  } catch {
    return DOUBTFUL_NAME.test(name);
  }
}

/** Terragrunt copies a module's surroundings into its cache, with any plans that lie there. */
function isCopyInCache(path: string, searched: string): boolean {
  if (!relative(searched, path).split(sep).includes(TERRAGRUNT_CACHE)) return false;
  return !upFrom(dirname(resolve(path))).some(isCachedModule);
}

async function filesUnder(folder: string): Promise<string[]> {
  const files: string[][] = [];
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) files.push(NEVER_SEARCHED.has(entry.name) ? [] : await filesUnder(path));
    else files.push([path]);
  }
  return files.flat();
}

export async function plansIn(folder: string): Promise<string[]> {
  const files = (await filesUnder(folder)).sort();
  const plans = new Set<string>();
  for (const path of files) if ((await isMeantAsPlan(path)) && !isCopyInCache(path, folder)) plans.add(path);
  // What the other stacks call their plans is a plan's name too.
  const names = new Set(Array.from(plans, (path) => basename(path)));
  return files.filter((path) => plans.has(path) || (names.has(basename(path)) && !isCopyInCache(path, folder)));
}
