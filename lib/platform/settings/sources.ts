import { join } from "node:path";
import type { S3Settings, SourceSettings } from "@/lib/platform/storage/port/source-settings";
import type { Credential, SourceEntry } from "./config-file";

/** Variables that are set and not blank. */
export type Environment = Readonly<Record<string, string | undefined>>;

const EMBEDDED_SOURCE = "embedded";

function listOf(text: string | undefined): string[] {
  return (text ?? "")
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);
}

function parseSourceUrl(url: string): { id: string; bucket: string; prefix: string } {
  const match = /^s3:\/\/([\w.-]+)(?:\/+(.*?))?\/*$/i.exec(url);
  if (!match?.[1]) {
    throw new Error(
      "Each source must read s3://bucket or s3://bucket/prefix. A server's address goes in AWS_ENDPOINT_URL_S3.",
    );
  }
  const [, bucket, folder] = match;
  return { id: `s3://${bucket}${folder ? `/${folder}` : ""}`, bucket, prefix: folder ? `${folder}/` : "" };
}

/** A bare `host:9000` gets no scheme here: which one it speaks is found out on start. */
function checkEndpoint(endpoint: string | undefined, bucket: string): string | undefined {
  if (endpoint === undefined) return undefined;
  const url = endpoint.includes("://") ? endpoint : `http://${endpoint}`;
  if (!URL.canParse(url) || !/^https?:/i.test(url)) {
    throw new Error("The S3 endpoint is not an address. Write it as https://host:9000 in AWS_ENDPOINT_URL_S3.");
  }
  if (new URL(url).pathname.split("/")[1] === bucket) {
    throw new Error(
      "The S3 endpoint includes the bucket's name. Write it as https://host:9000 in AWS_ENDPOINT_URL_S3.",
    );
  }
  return endpoint.replace(/\/+$/, "");
}

function resolveCredential(credential: Credential | undefined, env: Environment): string | undefined {
  if (typeof credential !== "object") return credential;
  const value = env[credential.env];
  if (!value) throw new Error(`The config file refers to the variable ${credential.env}, which is not set.`);
  return value;
}

function credentialsOf(entry: SourceEntry, env: Environment): S3Settings["credentials"] {
  const own = entry.accessKeyId !== undefined || entry.secretAccessKey !== undefined;
  const [accessKeyId, secretAccessKey, sessionToken] = own
    ? [entry.accessKeyId, entry.secretAccessKey, entry.sessionToken].map((value) => resolveCredential(value, env))
    : [
        env.AWS_ACCESS_KEY_ID ?? env.AWS_ACCESS_KEY,
        env.AWS_SECRET_ACCESS_KEY ?? env.AWS_SECRET_KEY,
        env.AWS_SESSION_TOKEN,
      ];
  if (accessKeyId && secretAccessKey) return { accessKeyId, secretAccessKey, sessionToken };
  if (own) throw new Error(`Source ${entry.url} needs both accessKeyId and secretAccessKey.`);
  if (accessKeyId || secretAccessKey)
    throw new Error("Set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither.");
  return undefined;
}

function workspacePrefixesOf(entry: Pick<SourceEntry, "workspacePrefix">, env: Environment): string[] {
  const configured = [entry.workspacePrefix ?? listOf(env.STATEHOUSE_WORKSPACE_PREFIX)].flat();
  return [...new Set(["env:", ...configured.map((prefix) => prefix.replace(/^\/+|\/+$/g, ""))])];
}

function s3Source(entry: SourceEntry, env: Environment): S3Settings {
  const place = parseSourceUrl(entry.url);
  const lockTable = entry.lockTable ?? env.STATEHOUSE_LOCK_TABLE;
  const lockEndpoint = env.AWS_ENDPOINT_URL_DYNAMODB ?? env.AWS_DYNAMODB_ENDPOINT ?? env.AWS_ENDPOINT_URL;
  return {
    kind: "s3",
    ...place,
    region: entry.region ?? env.AWS_REGION ?? env.AWS_DEFAULT_REGION ?? "us-east-1",
    endpoint: checkEndpoint(
      entry.endpoint ?? env.AWS_ENDPOINT_URL_S3 ?? env.AWS_S3_ENDPOINT ?? env.AWS_ENDPOINT_URL,
      place.bucket,
    ),
    credentials: credentialsOf(entry, env),
    caBundle: entry.caBundle ?? env.AWS_CA_BUNDLE,
    workspacePrefixes: workspacePrefixesOf(entry, env),
    passphrase: resolveCredential(entry.passphrase, env) ?? env.STATEHOUSE_PASSPHRASE,
    writable: entry.writable ?? listOf(env.STATEHOUSE_WRITABLE).some((url) => parseSourceUrl(url).id === place.id),
    lockTable: lockTable
      ? { name: lockTable, endpoint: entry.lockTableEndpoint ?? lockEndpoint, region: entry.lockTableRegion }
      : undefined,
  };
}

/** The config file's entry wins over the same address in STATEHOUSE_SOURCES. */
export function readSources(env: Environment, entries: SourceEntry[], dataDirectory: string): SourceSettings[] {
  const configured = entries.map((entry): S3Settings => ({ ...s3Source(entry, env), inConfigFile: true }));
  const repeated = configured.find((source, index) => configured.findIndex(({ id }) => id === source.id) !== index);
  if (repeated) throw new Error(`The config file lists ${repeated.id} twice. Keep one entry for each address.`);
  const listed = listOf(env.STATEHOUSE_SOURCES).map((url) => s3Source({ url }, env));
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
