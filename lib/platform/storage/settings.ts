/** Reads the sources from the variables and the config file. It loads no SDK. */

import { join } from "node:path";
import * as z from "zod";
import { AAD_FORM, readPassphrase } from "@/lib/core/terraform/passphrase";
import { IN_PLAIN_WORDS } from "@/lib/core/text/problems";
import { type AzureSettings, azureEntry, readAzureSettings } from "./azure/settings";
import type { FolderSettings } from "./folder/source";
import { type GcsSettings, gcsEntry, readGcsSettings } from "./gcs/settings";
import { type Environment, listOf } from "./port/source-settings";
import { readS3Settings, type S3Settings, s3Entry, workspacePrefixesOf } from "./s3/settings";

export type AnySourceSettings = S3Settings | AzureSettings | GcsSettings | FolderSettings;

interface SourceKind {
  /** Its address, for people. */
  form: string;
  entry: z.ZodType;
  read(entry: unknown, env: Environment): AnySourceSettings;
}

function kind<Entry>(
  form: string,
  entry: z.ZodType<Entry>,
  read: (entry: Entry, env: Environment) => AnySourceSettings,
): SourceKind {
  return { form, entry, read: (given, env) => read(entry.parse(given), env) };
}

const kinds = [
  kind("s3://bucket[/prefix]", s3Entry, readS3Settings),
  kind("azurerm://account/container[/prefix]", azureEntry, readAzureSettings),
  kind("gs://bucket[/prefix]", gcsEntry, readGcsSettings),
];

function kindOf(url: string): SourceKind | undefined {
  const [scheme] = /^\w+:\/\//.exec(url.toLowerCase()) ?? [];
  return kinds.find(({ form }) => scheme && form.startsWith(scheme));
}

/** An entry has the fields of the kind that its address names. */
export const sourceEntry = z
  .looseObject({
    url: z.string(),
    aad: z.array(z.int(AAD_FORM).min(0, AAD_FORM).max(255, AAD_FORM), AAD_FORM).optional(),
  })
  .superRefine(({ aad: _, ...entry }, context) => {
    for (const issue of kindOf(entry.url)?.entry.safeParse(entry, IN_PLAIN_WORDS).error?.issues ?? [])
      context.addIssue({ ...issue });
  });

function requireKind(url: string): SourceKind {
  const found = kindOf(url);
  if (found) return found;
  throw new Error(
    `Each source must read ${kinds.map(({ form }) => form).join(" or ")}. A server's address goes in AWS_ENDPOINT_URL_S3, or its like.`,
  );
}

/** Each kind is shown only the writable addresses that it can parse. */
function readSource({ aad, ...entry }: z.infer<typeof sourceEntry>, env: Environment): AnySourceSettings {
  const own = requireKind(entry.url);
  const writable = listOf(env.STATEHOUSE_WRITABLE).filter((url) => requireKind(url) === own);
  const source = own.read(entry, { ...env, STATEHOUSE_WRITABLE: writable.join(",") });
  return { ...source, passphrase: readPassphrase(env, { passphrase: source.passphrase, aad }) };
}

const EMBEDDED_SOURCE = "embedded";

/** The config file's entry wins over the same address in STATEHOUSE_SOURCES. */
export function readSources(
  env: Environment,
  entries: z.infer<typeof sourceEntry>[],
  dataDirectory: string,
): AnySourceSettings[] {
  const configured = entries.map((entry) => ({ ...readSource(entry, env), inConfigFile: true as const }));
  const repeated = configured.find((source, index) => configured.findIndex(({ id }) => id === source.id) !== index);
  if (repeated) throw new Error(`The config file lists ${repeated.id} twice. Keep one entry for each address.`);
  const listed = listOf(env.STATEHOUSE_SOURCES).map((url) => readSource({ url }, env));
  const sources = [...new Map([...listed, ...configured].map((source) => [source.id, source])).values()];
  if (sources.length > 0) return sources;
  return [
    {
      kind: "folder",
      id: EMBEDDED_SOURCE,
      directory: join(dataDirectory, "store"),
      prefix: "",
      workspacePrefixes: workspacePrefixesOf({}, env),
      passphrase: readPassphrase(env),
      writable: true,
    },
  ];
}
