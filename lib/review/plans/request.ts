import { MAX_FILE_BYTES } from "@/lib/core/terraform/limits";
import { readBody } from "@/lib/platform/http/body";
import { planSchema } from "./json";
import type { PlanBytes } from "./upload";

/** What the routes that take a plan share. */
export const uploadSpec = {
  upload: "The output of `terraform show -json PLANFILE`, gzipped or not.",
  status: 201,
  response: planSchema,
};

export function uploadedBytes(request: Request): PlanBytes {
  return () => readBody(request, MAX_FILE_BYTES);
}
