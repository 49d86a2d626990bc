import { MAX_FILE_BYTES } from "@/lib/core/terraform/limits";
import { readBody } from "@/lib/platform/http/body";
import { route } from "@/lib/server/routes/route";
import { importOptions, importResult, PACKING, unpackApp } from "@/lib/writes/import/model";
import { importApp } from "@/lib/writes/import/service";

const MANIFEST_BYTES = 1024 * 1024;

export const POST = route(
  { summary: "Import one local state with its backups", query: importOptions, upload: PACKING, response: importResult },
  ({ context, query, request }) =>
    importApp(
      context,
      query,
      async () => unpackApp(await readBody(request, MAX_FILE_BYTES + MANIFEST_BYTES)),
      "remote",
    ),
);
