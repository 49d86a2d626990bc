/**
 * A file that is read again cannot find the copies that only another file revealed, and that file may be gone for good.
 * So a stored copy stays masked unless the change of rules accounts for it.
 */
import { isSecret, SECRET_TOKENS, type Value } from "@/lib/core/terraform/value";

const STAND_INS = /\(sensitive [\da-f]+\)/g;
const FOLLOWED: ReadonlySet<unknown> = new Set(["copy", "digest"]);

function isContainer(node: unknown): node is Record<string, unknown> {
  return typeof node === "object" && node !== null && !("$" in node);
}

/** Each mask's digest or stand-in, and whether it hides something that was followed from elsewhere. */
export function* masksIn(node: unknown): Generator<[name: string, followed: boolean]> {
  if (typeof node === "string") {
    if (node.includes("⟦"))
      for (const [, reason, digest = ""] of node.matchAll(SECRET_TOKENS)) yield [digest, FOLLOWED.has(reason)];
    for (const standIn of node.match(STAND_INS) ?? []) yield [standIn, true];
  } else if (typeof node === "object" && node !== null) {
    const value = node as Value;
    if (isSecret(value)) yield [value.digest, FOLLOWED.has(value.reason)];
    else for (const entry of Object.entries(node)) for (const part of entry) yield* masksIn(part);
  }
}

function losesCopy(stored: unknown, fresh: unknown, lifted: ReadonlySet<string>): boolean {
  const copies = [...masksIn(stored)].filter(([name, followed]) => followed && !lifted.has(name));
  if (copies.length === 0 || isSecret(fresh as Value)) return false;
  // Counted, since one copy may be found again while another is not.
  const left = new Map<string, number>();
  for (const [name] of masksIn(fresh)) left.set(name, (left.get(name) ?? 0) + 1);
  return copies.some(([name]) => (left.set(name, (left.get(name) ?? 0) - 1).get(name) ?? 0) < 0);
}

/** `fresh`, with the stored form of each part that would lose a masked copy. A scrub must follow, for new masks. */
export function keepCopies<T>(stored: T | undefined, fresh: T, lifted: ReadonlySet<string>): T {
  if (stored === undefined || !losesCopy(stored, fresh, lifted)) return fresh;
  if (!isContainer(stored) || !isContainer(fresh)) return stored;
  if (Object.keys(stored).some((key) => !Object.hasOwn(fresh, key))) return stored;
  const entries = Object.entries(fresh).map(([key, child]) => [key, keepCopies(stored[key], child, lifted)]);
  return (Array.isArray(fresh) ? entries.map(([, child]) => child) : Object.fromEntries(entries)) as T;
}
