import { describeError } from "@/lib/platform/process/errors";

const CHUNK_CHARACTERS = 64_000;

/** The name may come from a state's key, so only plain characters reach the header. */
export function attachment(filename: string, type: string, body: BodyInit): Response {
  return new Response(body, {
    headers: {
      "content-type": type,
      "content-disposition": `attachment; filename="${filename.replace(/[^\w.-]+/g, "_").slice(-150)}"`,
      "cache-control": "no-store",
      "x-content-type-options": "nosniff",
    },
  });
}

/** Many short lines as a few larger pieces. */
export async function* inChunks(lines: Iterable<string> | AsyncIterable<string>): AsyncGenerator<Uint8Array> {
  let chunk = "";
  for await (const line of lines) {
    chunk += line;
    if (chunk.length < CHUNK_CHARACTERS) continue;
    yield Buffer.from(chunk);
    chunk = "";
  }
  if (chunk) yield Buffer.from(chunk);
}

/** A failure part-way breaks the connection, so that a cut file never passes for a whole one. */
export function streamedBytes(filename: string, type: string, chunks: AsyncGenerator<Uint8Array>): Response {
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { done, value } = await chunks.next().catch((error: unknown) => {
        throw new Error(describeError(error));
      });
      if (done) controller.close();
      else controller.enqueue(value);
    },
    async cancel() {
      await chunks.return(undefined);
    },
  });
  return attachment(filename, type, body);
}

export function streamedAttachment(filename: string, type: string, lines: AsyncGenerator<string>): Response {
  return streamedBytes(filename, type, inChunks(lines));
}
