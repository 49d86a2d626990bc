import { Zip, ZipDeflate } from "fflate";
import { streamedBytes } from "./attachment";

export type ZippedFile = [name: string, content: AsyncIterable<Uint8Array>];

/** The format's limit without the ZIP64 extension, which the library does not write. */
const MAX_BYTES = 2 ** 32 - 1;

async function* zipped(files: AsyncIterable<ZippedFile>): AsyncGenerator<Uint8Array> {
  const ready: Uint8Array[] = [];
  const zip = new Zip((error, bytes) => {
    if (error) throw error;
    ready.push(bytes);
  });
  for await (const [name, content] of files) {
    const file = new ZipDeflate(name, { level: 3 });
    zip.add(file);
    let size = 0;
    for await (const chunk of content) {
      size += chunk.length;
      if (size > MAX_BYTES) throw new Error(`${name} is over 4 GB, which a zip file cannot hold.`);
      file.push(chunk);
      yield* ready.splice(0);
    }
    file.push(new Uint8Array(), true);
  }
  zip.end();
  yield* ready;
}

/** Files are asked for only as fast as the client reads. A failure breaks the connection before the zip's directory. */
export function zipResponse(filename: string, files: AsyncIterable<ZippedFile>): Response {
  return streamedBytes(filename, "application/zip", zipped(files));
}
