/** Reads the sources from the variables and the config file. It loads no SDK. */
import { join } from "node:path";
import type { z } from "zod";
import type { FolderSettings } from "./folder/source";
import { type Environment, listOf } from "./port/source-settings";
import { readS3Settings, type S3Settings, s3Entry, workspacePrefixesOf } from "./s3/settings";

export type AnySourceSettings = S3Settings | FolderSettings;

export const sourceEntry = s3Entry;

const EMBEDDED_SOURCE = "embedded";

/** The config file's entry wins over the same address in STATEHOUSE_SOURCES. */
export function readSources(
  env: Environment,
  entries: z.infer<typeof sourceEntry>[],
  dataDirectory: string,
): AnySourceSettings[] {
  const configured = entries.map((entry): S3Settings => ({ ...readS3Settings(entry, env), inConfigFile: true }));
  const repeated = configured.find((source, index) => configured.findIndex(({ id }) => id === source.id) !== index);
  if (repeated) throw new Error(`The config file lists ${repeated.id} twice. Keep one entry for each address.`);
  const listed = listOf(env.STATEHOUSE_SOURCES).map((url) => readS3Settings({ url }, env));
  const sources = [...new Map([...listed, ...configured].map((source) => [source.id, source])).values()];
  if (sources.length > 0) return sources;
  return [
    {
      kind: "folder",
      id: EMBEDDED_SOURCE,
      directory: join(dataDirectory, "store"),
      prefix: "",
      workspacePrefixes: workspacePrefixesOf({}, env),
      passphrase: env.STATEHOUSE_PASSPHRASE,
      writable: true,
    },
  ];
}
