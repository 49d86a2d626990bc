import type * as z from "zod";
import { authorize } from "@/lib/access/acts/authorize";
import { MAX_FILE_BYTES } from "@/lib/core/terraform/limits";
import { parseInput, readBody, refuseNul } from "@/lib/platform/http/body";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import type { GivenReport } from "./check-tasks";
import { planSchema } from "./json";
import { type PlanBytes, submitting } from "./upload";

/** What the routes that take a plan share. */
export const uploadSpec = {
  upload:
    "The output of `terraform show -json PLANFILE`, gzipped or not. Or a multipart form with that as its file `plan`, and any of the query parameters as its fields. Each part named `check` or `check:NAME` is a tool's report, which is stored with the revision in one step.",
  status: 201,
  response: planSchema,
};

function uploadedBytes(request: Request): () => Promise<Uint8Array> {
  return () => readBody(request, MAX_FILE_BYTES);
}

async function readForm(request: Request, contentType: string): Promise<FormData> {
  const body = (await readBody(request, MAX_FILE_BYTES)) as Uint8Array<ArrayBuffer>;
  return new Response(body, { headers: { "content-type": contentType } }).formData().catch(() => {
    throw new ServiceError("invalid", "The request's body is not a whole multipart form. Send it again.");
  });
}

async function bytesOf(part: FormDataEntryValue): Promise<Uint8Array> {
  return new Uint8Array(await new Blob([part]).arrayBuffer());
}

/** An address holds only a few kilobytes, so what is said of a plan may come in a form beside it. The form wins. */
export async function readUpload<Meta extends object>(
  { context, request, query }: { context: Context; request: Request; query: Meta },
  schema: z.ZodType<Meta>,
): Promise<{ bytes: PlanBytes; meta: Meta & { reports?: GivenReport[] } }> {
  const contentType = request.headers.get("content-type") ?? "";
  if (!/^multipart\/form-data\b/i.test(contentType)) return { bytes: uploadedBytes(request), meta: query };
  await authorize(context, submitting("any"));
  const form = await readForm(request, contentType);
  const plan = form.get("plan");
  if (plan === null)
    throw new ServiceError("invalid", "plan: the form has no such part. Send the plan's JSON under that name.");
  const fields: [string, string][] = [];
  const reports: GivenReport[] = [];
  for (const [name, value] of form) {
    if (name === "plan") continue;
    if (/^check(:|$)/.test(name)) {
      reports.push({ name: name.slice("check:".length) || undefined, bytes: await bytesOf(value) });
      continue;
    }
    // Forms send every line break as CRLF.
    fields.push([name, refuseNul(typeof value === "string" ? value : await value.text()).replaceAll("\r\n", "\n")]);
  }
  return {
    meta: { ...parseInput(schema, { ...query, ...Object.fromEntries(fields) }), reports },
    bytes: await bytesOf(plan),
  };
}
