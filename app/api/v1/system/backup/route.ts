import { Readable } from "node:stream";
import { downloadBackup } from "@/lib/admin/backup/service";
import { route } from "@/lib/server/routes/route";

export const POST = route(
  { summary: "Download an encrypted backup of the embedded database", file: ["application/octet-stream"] },
  async ({ context }) => {
    const { stream, size } = await downloadBackup(context);
    return new Response(Readable.toWeb(stream) as ReadableStream, {
      headers: {
        "content-type": "application/octet-stream",
        "content-length": String(size),
        "cache-control": "no-store",
      },
    });
  },
);
