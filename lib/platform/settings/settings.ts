import { resolve } from "node:path";
import * as z from "zod";
import type { SettingRule } from "@/lib/core/findings/settings-rules";
import type { MaskingRules } from "@/lib/core/secrets/model";
import { IN_PLAIN_WORDS, problemsIn } from "@/lib/core/text/problems";
import type { Environment } from "@/lib/platform/storage/port/source-settings";
import type { AnySourceSettings } from "@/lib/platform/storage/settings";
import { readSources } from "@/lib/platform/storage/settings";
import { readConfigFile } from "./config-file";

export interface Settings {
  host: string;
  port: number;
  /** The public address, with no trailing slash. */
  url: string;
  /** Whether STATEHOUSE_URL gave it. */
  urlConfigured: boolean;
  dataDirectory: string;
  databaseUrl?: string;
  secret?: string;
  adminToken?: string;
  sources: AnySourceSettings[];
  masking: MaskingRules;
  /** The config file's own rules for findings. */
  teamRules: SettingRule[];
  pollSeconds: number;
  workerMemoryMb: number;
  logLevel: string;
  /** Sample data and one-click sign-in. Only `statehouse demo` sets it. */
  demo: boolean;
  /** For features that read settings of their own. */
  env: Environment;
}

const variables = z.object({
  HOST: z.string().default("127.0.0.1"),
  PORT: z.coerce.number("must be a number from 1 to 65535").int().min(1).max(65535).default(3000),
  STATEHOUSE_URL: z
    .url({ protocol: /^https?$/, error: "must be an address such as https://statehouse.example.com" })
    .optional(),
  STATEHOUSE_DATA_DIR: z.string().default(".statehouse"),
  DATABASE_URL: z
    .string()
    .regex(/^postgres(ql)?:\/\//, "must start with postgres://")
    .optional(),
  STATEHOUSE_SECRET: z.string().optional(),
  STATEHOUSE_ADMIN_TOKEN: z.string().min(32, "must be 32 characters or more; try `openssl rand -hex 32`").optional(),
  STATEHOUSE_POLL_SECONDS: z.coerce.number("must be a number of seconds").min(0.2).default(10),
  STATEHOUSE_WORKER_MEMORY_MB: z.coerce.number("must be a number of megabytes").int().min(32).default(2048),
  STATEHOUSE_LOG_LEVEL: z.enum(["debug", "info", "warn", "error", "silent"]).default("info"),
});

/** Checks variables against a schema, with errors that name the variable and never its value. */
export function parseVariables<T>(schema: z.ZodType<T>, env: Environment): T {
  const parsed = schema.safeParse(env, IN_PLAIN_WORDS);
  if (parsed.success) return parsed.data;
  throw new Error(`${problemsIn(parsed.error, "A setting").join(". ")}.`);
}

function localAddress(host: string, port: number): string {
  if (host === "0.0.0.0" || host === "::") return `http://localhost:${port}`;
  return `http://${host.includes(":") ? `[${host}]` : host}:${port}`;
}

export function readSettings(processEnv: Environment): Settings {
  // Compose files and CI often set a variable to nothing to mean unset.
  const env = Object.fromEntries(Object.entries(processEnv).filter(([, value]) => value?.trim()));
  const set = parseVariables(variables, env);
  const config = readConfigFile(env.STATEHOUSE_CONFIG);
  const dataDirectory = resolve(set.STATEHOUSE_DATA_DIR);
  if (set.DATABASE_URL && !set.STATEHOUSE_SECRET) {
    throw new Error("DATABASE_URL needs STATEHOUSE_SECRET. Make one with `openssl rand -hex 32` and keep it safe.");
  }
  return {
    host: set.HOST,
    port: set.PORT,
    url: set.STATEHOUSE_URL ? new URL(set.STATEHOUSE_URL).origin : localAddress(set.HOST, set.PORT),
    urlConfigured: set.STATEHOUSE_URL !== undefined,
    dataDirectory,
    databaseUrl: set.DATABASE_URL,
    secret: set.STATEHOUSE_SECRET,
    adminToken: set.STATEHOUSE_ADMIN_TOKEN,
    sources: readSources(env, config.sources, dataDirectory),
    masking: config.masking,
    teamRules: config.findings.rules,
    pollSeconds: set.STATEHOUSE_POLL_SECONDS,
    workerMemoryMb: set.STATEHOUSE_WORKER_MEMORY_MB,
    logLevel: set.STATEHOUSE_LOG_LEVEL,
    demo: false,
    env,
  };
}
