export type ToolName =
  | "minio"
  | "mc"
  | "tofu"
  | "terraform"
  | "postgres"
  | "pgbouncer"
  | "moto"
  | "openssl"
  | "gitea"
  | "terragrunt"
  | "actionlint"
  | "opa"
  | "conftest"
  | "trivy"
  | "mailpit"
  | "azurite"
  | "chromium";

export const toolsBin: string;
export function findTool(name: ToolName): string | undefined;
export function howToGet(name: ToolName): string;
export function ensureTools(): ToolName[];
