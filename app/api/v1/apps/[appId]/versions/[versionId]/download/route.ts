import { attachment } from "@/lib/http/attachment";
import { route } from "@/lib/http/route";
import { downloadRequest } from "@/lib/reveal/requests";
import { downloadRaw } from "@/lib/reveal/service";

export const POST = route(
  { summary: "Download one raw version", body: downloadRequest },
  async ({ context, param, body }) => {
    const { filename, bytes } = await downloadRaw(context, param("appId"), param("versionId"), body.reason);
    return attachment(filename, "application/octet-stream", bytes as Uint8Array<ArrayBuffer>);
  },
);
