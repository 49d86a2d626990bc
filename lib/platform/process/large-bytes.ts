/** Moving a huge file's bytes about on the thread that answers requests, a little at a time. */
import { setTimeout as sleep } from "node:timers/promises";

const BYTES_PER_TURN = 1_000_000;
const PAUSE_MS = 4;

/**
 * A stream's bytes. Given their number, each chunk is copied as it arrives, so that a huge body is neither held twice
 * nor joined in one long step. The number is only a hint.
 */
export async function collectBytes(chunks: AsyncIterable<Uint8Array>, expected = 0): Promise<Buffer> {
  // Untouched pages cost no memory, so a false claim of a large size costs nothing.
  const room = Buffer.allocUnsafe(Number.isSafeInteger(expected) && expected > 0 ? expected : 0);
  const overflow: Uint8Array[] = [];
  let [filled, sincePause] = [0, 0];
  for await (const chunk of chunks) {
    if (overflow.length > 0 || filled + chunk.length > room.length) overflow.push(chunk);
    else {
      room.set(chunk, filled);
      filled += chunk.length;
    }
    sincePause += chunk.length;
    if (sincePause < BYTES_PER_TURN) continue;
    sincePause = 0;
    await sleep(PAUSE_MS);
  }
  const exact = filled === room.length && overflow.length === 0;
  return exact ? room : Buffer.concat([room.subarray(0, filled), ...overflow]);
}

export async function copyInTurns(from: Uint8Array, to: Uint8Array): Promise<void> {
  for (let at = 0; at < from.length; at += BYTES_PER_TURN) {
    if (at > 0) await sleep(PAUSE_MS);
    to.set(from.subarray(at, at + BYTES_PER_TURN), at);
  }
}
