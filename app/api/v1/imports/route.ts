import { readBody } from "@/lib/http/body";
import { route } from "@/lib/http/route";
import { importOptions, importResult, PACKING, unpackApp } from "@/lib/import/model";
import { importApp } from "@/lib/import/service";
import { MAX_FILE_BYTES } from "@/lib/terraform/limits";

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
