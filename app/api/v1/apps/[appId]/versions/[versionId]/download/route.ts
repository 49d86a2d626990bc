import { attachment } from "@/lib/platform/http/attachment";
import { route } from "@/lib/server/routes/route";
import { downloadRequest } from "@/lib/state/reveal/requests";
import { downloadRaw } from "@/lib/state/reveal/service";

export const POST = route(
  { summary: "Download one raw version", body: downloadRequest, file: ["application/octet-stream"] },
  async ({ context, param, body }) => {
    const { filename, bytes } = await downloadRaw(context, param("appId"), param("versionId"), body.reason);
    return attachment(filename, "application/octet-stream", bytes as Uint8Array<ArrayBuffer>);
  },
);
