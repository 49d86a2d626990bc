/**
 * Sends a JSON value to someone who holds an earlier one. They name the parts that they hold by fingerprint, and those
 * are left out. The sender remembers nothing, so any replica can answer, and no order of writes can hide a change.
 */

/** A shorter part costs less to send again than to name. */
const SHORTEST_PART = 150;

/** Stands for a part that was left out. No text of a user's can make this shape, since it holds a number. */
interface Same {
  $same: number;
}

function isSame(value: unknown): value is Same {
  return typeof value === "object" && value !== null && typeof (value as Same).$same === "number";
}

/** 53 bits from two multiplying lanes. Browsers have no synchronous hash, and none at all over plain HTTP. */
function fingerprintOf(value: unknown): number | undefined {
  const text = JSON.stringify(value) ?? "";
  if (text.length < SHORTEST_PART) return undefined;
  let [low, high] = [text.length, 0x811c9dc5];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    low = Math.imul(low ^ code, 0x9e3779b1);
    low ^= low >>> 15;
    high = Math.imul(high ^ code, 0x85ebca6b);
    high ^= high >>> 13;
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}

/** By fingerprint. */
export function partsIn(value: unknown, parts = new Map<number, unknown>()): Map<number, unknown> {
  const fingerprint = fingerprintOf(value);
  if (fingerprint === undefined) return parts;
  parts.set(fingerprint, value);
  if (typeof value === "object") for (const member of Object.values(value ?? {})) partsIn(member, parts);
  return parts;
}

export function newsIn(value: unknown, known: readonly number[]): string {
  const held = new Set(known);
  return JSON.stringify(value, (_, part: unknown) => {
    const fingerprint = fingerprintOf(part);
    return fingerprint !== undefined && held.has(fingerprint) ? ({ $same: fingerprint } satisfies Same) : part;
  });
}

export function withNews<T>(parts: ReadonlyMap<number, unknown>, news: string): T {
  return JSON.parse(news, (_, part: unknown) => (isSame(part) ? parts.get(part.$same) : part)) as T;
}
