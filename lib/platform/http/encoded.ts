/** JSON answers that a worker writes, so that the thread that answers requests only passes their bytes on. */
import { stringifyExact } from "@/lib/core/terraform/shown";

const CHUNK_BYTES = 1 << 18;

export function encodeJson(body: unknown): Uint8Array {
  return new TextEncoder().encode(stringifyExact(body));
}

/** A `Response`, typed as what it holds so that its route's declaration is still checked. Only return it. */
export function encodedAnswer<Answer>(bytes: Uint8Array): Answer {
  const headers = { "content-type": "application/json; charset=utf-8", "cache-control": "no-store" };
  // Given the bytes themselves, a `Response` would copy them.
  const body = new ReadableStream({
    start(controller) {
      for (let at = 0; at < bytes.length; at += CHUNK_BYTES) controller.enqueue(bytes.subarray(at, at + CHUNK_BYTES));
      controller.close();
    },
  });
  return new Response(body, { headers }) as Answer;
}
