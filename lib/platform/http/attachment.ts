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

/** A failure part-way breaks the connection, so that a cut file never passes for a whole one. */
export function streamedAttachment(filename: string, type: string, lines: AsyncGenerator<string>): Response {
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      let chunk = "";
      let done = false;
      while (!done && chunk.length < CHUNK_CHARACTERS) {
        const line = await lines.next().catch((error: unknown) => {
          throw new Error(describeError(error));
        });
        if (line.done) done = true;
        else chunk += line.value;
      }
      controller.enqueue(Buffer.from(chunk));
      if (done) controller.close();
    },
    async cancel() {
      await lines.return(undefined);
    },
  });
  return attachment(filename, type, body);
}
