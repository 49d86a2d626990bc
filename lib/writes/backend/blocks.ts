/** The `backend` blocks that people copy into a configuration. */
import type { S3Settings } from "@/lib/platform/storage/port/source-settings";

export const BACKEND_PATH = "/api/backend/";

type Setting = [name: string, value: string | boolean];

/** HCL reads `${` and `%{` inside a string as a template. */
function quote(text: string): string {
  return JSON.stringify(text).replace(/([$%])\{/g, "$1$1{");
}

/** Each group is aligned as `terraform fmt` would. */
function block(kind: string, ...groups: Setting[][]): string {
  const paragraphs = groups.map((settings) => {
    const width = Math.max(...settings.map(([name]) => name.length));
    return settings.map(([name, value]) => `    ${name.padEnd(width)} = ${value}`).join("\n");
  });
  return `terraform {\n  backend "${kind}" {\n${paragraphs.filter(Boolean).join("\n\n")}\n  }\n}`;
}

function backendAddress(url: string, name: string): string {
  return url + BACKEND_PATH + name.split("/").map(encodeURIComponent).join("/").replaceAll("%3A", ":");
}

/** The token stays out of the block, and so out of saved plans: it goes in TF_HTTP_PASSWORD. */
export function httpBlock(url: string, name: string): string {
  const address = quote(backendAddress(url, name));
  return block("http", [
    ["address", address],
    ["lock_address", address],
    ["unlock_address", address],
    // Without a user name, neither CLI sends the password.
    ["username", quote("statehouse")],
  ]);
}

function ownServerSettings(endpoint: string): Setting[] {
  const url = new URL(endpoint.includes("://") ? endpoint : `https://${endpoint}`);
  return [
    ["endpoints", `{ s3 = ${quote(url.origin + url.pathname.replace(/\/$/, ""))} }`],
    ["use_path_style", true],
    ["skip_credentials_validation", true],
    ["skip_metadata_api_check", true],
    ["skip_region_validation", true],
    ["skip_requesting_account_id", true],
  ];
}

export type Bucket = Pick<S3Settings, "bucket" | "region" | "endpoint" | "lockTable">;

/** `key` is that of the default workspace. */
export function s3Block({ bucket, region, endpoint, lockTable }: Bucket, key: string): string {
  const settings: Setting[] = [
    ["bucket", quote(bucket)],
    ["key", quote(key)],
    ["region", quote(region)],
    ["use_lockfile", true],
  ];
  if (lockTable) settings.push(["dynamodb_table", quote(lockTable.name)]);
  return block("s3", settings, endpoint ? ownServerSettings(endpoint) : []);
}
