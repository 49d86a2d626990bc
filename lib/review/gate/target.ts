/** Terraform applies to the backend recorded in the plan file, whatever the working directory says. */
import { posix } from "node:path";
import * as z from "zod";
import { DEFAULT_WORKSPACE } from "@/lib/core/terraform/workspace";

/** Where a plan file says its state is. It holds none of the backend's credentials. */
export const backendTarget = z.object({
  backend: z.string().max(100).describe("The backend's type."),
  workspace: z.string().max(1024).default(DEFAULT_WORKSPACE),
  bucket: z.string().max(1024).optional(),
  key: z.string().max(1024).optional().describe("The `key` of an s3 backend, without its workspace."),
  workspacePrefix: z.string().max(1024).optional(),
  name: z.string().max(1024).optional().describe("For this Statehouse's http backend, what follows /api/backend/."),
});

export type BackendTarget = z.infer<typeof backendTarget>;

/** The object that an s3 backend writes. */
export function objectKeyOf({ key, workspace, workspacePrefix = "env:" }: BackendTarget): string | undefined {
  if (key === undefined || workspace === DEFAULT_WORKSPACE) return key;
  return posix.join(workspacePrefix, workspace, key);
}
