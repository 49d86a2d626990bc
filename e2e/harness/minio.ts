import { randomBytes } from "node:crypto";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CreateBucketCommand, ListBucketsCommand, PutBucketVersioningCommand, S3Client } from "@aws-sdk/client-s3";
import { openSource } from "@/lib/platform/storage/open";
import type { Storage } from "@/lib/platform/storage/port/storage";
import { clientOptions, DEFAULT_PATIENCE } from "@/lib/platform/storage/s3/connection";
import type { S3Settings } from "@/lib/platform/storage/s3/settings";
import { type Env, freePort, runProcess, startProcess, startServer, tempDir, toolPath, uniqueName } from "./tools";

export interface Credentials {
  accessKeyId: string;
  secretAccessKey: string;
}

export interface Minio {
  endpoint: string;
  region: string;
  /** The root user's. */
  credentials: Credentials;
  /** The self-signed certificate, with `tls`. */
  caBundle?: string;
  /** With `console`. */
  consoleUrl?: string;
}

export interface Bucket {
  name: string;
  storage: Storage;
  settings: S3Settings;
  /** STATEHOUSE_SOURCES and the AWS variables, for Statehouse and Terraform alike. */
  env: Env;
  /** The same bucket, as another user sees it. */
  as(user: Credentials): Bucket;
}

export const READ_ONLY = ["s3:ListBucket", "s3:GetObject"];
export const READ_WRITE = [...READ_ONLY, "s3:PutObject", "s3:DeleteObject"];
/** Every server here can encrypt at rest with this key. */
export const KMS_KEY = "test-key";

/** Without a region, MinIO accepts any. */
export async function startMinio(
  options: { tls?: boolean; region?: string; console?: boolean } = {},
): Promise<Minio & { stop(): Promise<void> }> {
  const folder = tempDir("minio", tmpdir());
  const certs = join(folder, "certs");
  mkdirSync(certs);
  const caBundle = options.tls ? await selfSign(certs) : undefined;
  const credentials = { accessKeyId: uniqueName("root"), secretAccessKey: uniqueName("secret") };
  const scheme = options.tls ? "https" : "http";
  const consoleAddress = `127.0.0.1:${await freePort()}`;
  const describe = (port: number): Minio => ({
    endpoint: `${scheme}://127.0.0.1:${port}`,
    region: options.region ?? "us-east-1",
    credentials,
    caBundle,
    consoleUrl: options.console ? `${scheme}://${consoleAddress}` : undefined,
  });
  const env = {
    MINIO_ROOT_USER: credentials.accessKeyId,
    MINIO_ROOT_PASSWORD: credentials.secretAccessKey,
    MINIO_BROWSER: options.console ? "on" : "off",
    MINIO_CI_CD: "1",
    MINIO_KMS_SECRET_KEY: `${KMS_KEY}:${randomBytes(32).toString("base64")}`,
    ...(options.region && { MINIO_SITE_REGION: options.region }),
  };
  const args = ["server", join(folder, "data"), "--quiet", "--certs-dir", certs];
  if (options.console) args.push("--console-address", consoleAddress);
  const server = await startServer(
    (port) => startProcess(toolPath("minio"), [...args, "--address", `127.0.0.1:${port}`], { env }),
    (port) => withClient(describe(port), (client) => client.send(new ListBucketsCommand())),
  );
  return {
    ...describe(server.port),
    async stop() {
      await server.stop("SIGKILL");
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

async function selfSign(folder: string): Promise<string> {
  const certificate = join(folder, "public.crt");
  await runProcess(toolPath("openssl"), [
    ..."req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=minio -addext subjectAltName=IP:127.0.0.1".split(" "),
    ...["-keyout", join(folder, "private.key"), "-out", certificate],
  ]);
  return certificate;
}

/** The server that global set-up started. Keep to your own buckets on it. */
export function sharedMinio(): Minio {
  const shared = process.env.TEST_MINIO;
  if (shared === undefined) {
    throw new Error("No MinIO is running. Integration and browser tests get one when minio is on PATH or in .tools/.");
  }
  return JSON.parse(shared);
}

/** The plain SDK as root, for what the storage port cannot do. */
export async function withClient<T>(minio: Minio, use: (client: S3Client) => Promise<T>): Promise<T> {
  const client = new S3Client({ ...clientOptions(minio, DEFAULT_PATIENCE), forcePathStyle: true });
  try {
    return await use(client);
  } finally {
    client.destroy();
  }
}

/** Versioned unless told otherwise. */
export async function createBucket(
  minio: Minio = sharedMinio(),
  { versioning = true }: { versioning?: boolean | "enabled" | "suspended" | "off" } = {},
): Promise<Bucket> {
  const name = uniqueName("state");
  await withClient(minio, (client) => client.send(new CreateBucketCommand({ Bucket: name })));
  if (versioning && versioning !== "off") {
    await setVersioning(minio, name, versioning === "suspended" ? "Suspended" : "Enabled");
  }
  return describeBucket(minio, name, minio.credentials);
}

export async function setVersioning(minio: Minio, bucket: string, status: "Enabled" | "Suspended"): Promise<void> {
  const input = { Bucket: bucket, VersioningConfiguration: { Status: status } };
  await withClient(minio, (client) => client.send(new PutBucketVersioningCommand(input)));
}

function describeBucket(minio: Minio, name: string, credentials: Credentials): Bucket {
  const { endpoint, region, caBundle } = minio;
  const settings: S3Settings = {
    kind: "s3",
    id: `s3://${name}`,
    bucket: name,
    prefix: "",
    workspacePrefixes: ["env:"],
    writable: false,
    region,
    endpoint,
    credentials,
    caBundle,
  };
  return {
    name,
    settings,
    storage: openSource(settings).storage,
    env: {
      STATEHOUSE_SOURCES: settings.id,
      AWS_ENDPOINT_URL_S3: endpoint,
      AWS_REGION: region,
      AWS_ACCESS_KEY_ID: credentials.accessKeyId,
      AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
      ...(caBundle && { AWS_CA_BUNDLE: caBundle }),
    },
    as: (user) => describeBucket(minio, name, user),
  };
}

/** A user who may take these actions, such as READ_ONLY, on every bucket. Needs mc. */
export async function createUser(minio: Minio, actions: string[]): Promise<Credentials> {
  const user = { accessKeyId: uniqueName("user"), secretAccessKey: uniqueName("secret") };
  const folder = tempDir("mc");
  const policy = join(folder, "policy.json");
  const Action = actions.map((action) => (action.includes(":") ? action : `s3:${action}`));
  const Statement = [{ Effect: "Allow", Action, Resource: ["arn:aws:s3:::*"] }];
  writeFileSync(policy, JSON.stringify({ Version: "2012-10-17", Statement }));
  const { accessKeyId, secretAccessKey } = minio.credentials;
  const env = {
    MC_HOST_test: minio.endpoint.replace("://", `://${accessKeyId}:${secretAccessKey}@`),
    ...(minio.caBundle && { SSL_CERT_FILE: minio.caBundle }),
  };
  const admin = (...args: string[]): Promise<unknown> =>
    runProcess(toolPath("mc"), ["--config-dir", folder, "admin", ...args], { env });
  await admin("user", "add", "test", user.accessKeyId, user.secretAccessKey);
  await admin("policy", "create", "test", user.accessKeyId, policy);
  await admin("policy", "attach", "test", user.accessKeyId, "--user", user.accessKeyId);
  return user;
}
