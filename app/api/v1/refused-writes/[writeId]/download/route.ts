import { route } from "@/lib/server/routes/route";
import { downloadRefusedWrite } from "@/lib/writes/backend/refused";

export const GET = route(
  { summary: "Download a refused write, unmasked", file: ["application/octet-stream"] },
  async ({ context, param }) => {
    const id = param("writeId");
    const bytes = await downloadRefusedWrite(context, id);
    return new Response(bytes as Uint8Array<ArrayBuffer>, {
      headers: {
        "content-type": "application/octet-stream",
        "content-disposition": `attachment; filename="refused-${id}.tfstate"`,
        "cache-control": "no-store",
      },
    });
  },
);
