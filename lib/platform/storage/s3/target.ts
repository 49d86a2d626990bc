import { posix } from "node:path";
import { DEFAULT_WORKSPACE } from "@/lib/core/terraform/workspace";
import type { BackendType } from "../port/target";

export const DEFAULT_WORKSPACE_PREFIX = "env:";

export const s3Backend: BackendType = {
  scheme: "s3",
  fieldsIn: (setting) => ({
    bucket: setting("bucket"),
    key: setting("key"),
    workspacePrefix: setting("workspace_key_prefix"),
    lockStore: setting("dynamodb_table") || undefined,
  }),
  keyOf: ({ key, workspace, workspacePrefix = DEFAULT_WORKSPACE_PREFIX }) =>
    key === undefined || workspace === DEFAULT_WORKSPACE ? key : posix.join(workspacePrefix, workspace, key),
};
