import { uploadSchema } from "@/lib/admin/masking/model";
import { uploadSchemas } from "@/lib/admin/masking/schemas";
import { MAX_FILE_BYTES } from "@/lib/core/terraform/limits";
import { readBody } from "@/lib/platform/http/body";
import { route } from "@/lib/server/routes/route";

export const POST = route(
  {
    summary: "Add or replace provider schemas",
    upload: "The output of `terraform providers schema -json`.",
    response: uploadSchema,
  },
  ({ context, request }) => uploadSchemas(context, () => readBody(request, MAX_FILE_BYTES)),
);
