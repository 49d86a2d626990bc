import { inspect } from "node:util";
import { PutObjectCommand } from "@aws-sdk/client-s3";
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import {
  type Bucket,
  createBucket,
  createUser,
  KMS_KEY,
  READ_ONLY,
  setVersioning,
  sharedMinio,
  startMinio,
  withClient,
} from "@/e2e/harness/minio";
import { freePort, hasTools } from "@/e2e/harness/tools";
import { openSource } from "../open";

const content = Buffer.from("{}");

async function all(pages) {
  const items = [];
  for await (const page of pages) items.push(...page);
  return items;
}

describe.skipIf(!hasTools("minio", "mc", "openssl"))("S3 as people run it", () => {
  let plain: Bucket;
  let secure: Bucket;
  let strict: Awaited<ReturnType<typeof startMinio>>;
  beforeAll(async () => {
    strict = await startMinio({ tls: true, region: "home-1", console: true });
    [plain, secure] = [await createBucket(), await createBucket(strict)];
  });
  afterAll(() => strict?.stop());
  afterEach(() => vi.useRealTimers());

  test("a self-signed server in a made-up region works with its CA bundle", async () => {
    await secure.storage.put("app", content);
    expect(await all(secure.storage.listHeads(""))).toMatchObject([{ key: "app" }]);
  });

  const withKey = (change) => ({ ...plain.settings, credentials: { ...plain.settings.credentials, ...change } });
  const at = ({ settings }, endpoint) => ({ ...settings, endpoint });
  test.each([
    ["a self-signed certificate", () => ({ ...secure.settings, caBundle: undefined }), /self-signed.*AWS_CA_BUNDLE/],
    ["a missing CA bundle", () => ({ ...secure.settings, caBundle: "absent.pem" }), /cannot be read.*AWS_CA_BUNDLE/],
    ["a CA bundle that is not PEM", () => ({ ...secure.settings, caBundle: "package.json" }), /no certificate/],
    ["a wrong region", () => ({ ...secure.settings, region: "us-east-1" }), /Set AWS_REGION=home-1/],
    ["a malformed region", () => ({ ...plain.settings, region: "my region" }), /not a region name.*AWS_REGION/],
    ["HTTP to a TLS port", () => at(secure, strict.endpoint.replace("https", "http")), /with https:\/\//],
    ["TLS to an HTTP port", () => at(plain, plain.settings.endpoint.replace("http", "https")), /with http:\/\//],
    ["the console's port", () => at(secure, strict.consoleUrl), /MinIO's console.*AWS_ENDPOINT_URL_S3/],
    ["an endpoint that is no URL", () => at(plain, "http://"), /not a URL.*AWS_ENDPOINT_URL_S3/],
    ["a closed port", async () => at(plain, `http://127.0.0.1:${await freePort()}`), /refused the connection/],
    ["an unknown key id", () => withKey({ accessKeyId: "unknown-key-id" }), /Check AWS_ACCESS_KEY_ID/],
    ["a key id with a line break", () => withKey({ accessKeyId: "pasted-key-id\n" }), /AWS_ACCESS_KEY_ID/],
    ["a wrong secret", () => withKey({ secretAccessKey: "wrong-secret" }), /Check AWS_SECRET_ACCESS_KEY/],
    ["a wrong session token", () => withKey({ sessionToken: "old-token" }), /AWS_SESSION_TOKEN/],
    ["no credentials", () => ({ ...plain.settings, credentials: undefined }), /No usable credentials.*AWS_PROFILE/],
    ["a missing bucket", () => ({ ...plain.settings, bucket: "absent" }), /no bucket named absent.*STATEHOUSE_SOURCES/],
  ])("%s fails every call with the fix, and quotes no credential", async (_cause, build, message) => {
    const settings = await build();
    const storage = openSource(settings).storage;
    const calls = [
      () => all(storage.listHeads("")),
      () => all(storage.listVersions("")),
      () => storage.get("app"),
      () => storage.get("app", { versionId: "null" }),
      () => storage.put("app", content),
      () => storage.delete("app"),
      () => storage.versioning(),
    ];
    for (const call of calls) {
      const error = await call().catch((thrown) => thrown);
      expect(error, String(call)).toMatchObject({ name: "StorageError", message: expect.stringMatching(message) });
      for (const secret of Object.values(settings.credentials ?? {})) {
        expect(inspect(error, { depth: 9 })).not.toContain(secret);
      }
    }
  });

  test("a wrong clock is corrected from the server's answer", async () => {
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() - 3_600_000, shouldAdvanceTime: true });
    expect(await openSource(plain.settings).storage.get("absent")).toBeNull();
  });

  test("a read-only key reads everything, and each write names its missing permission", async () => {
    const { versionId } = await plain.storage.put("app", content);
    const { storage } = plain.as(await createUser(sharedMinio(), READ_ONLY));
    expect(await all(storage.listVersions(""))).toMatchObject([{ versionId }]);
    expect(await storage.get("app", { versionId })).toMatchObject({ size: 2 });
    expect(await storage.versioning()).toBe("unknown");
    await expect(storage.put("app", content)).rejects.toMatchObject({ fault: "forbidden" });
    // The refusal of a large body races with its upload, so one round would prove little.
    for (let round = 0; round < 10; round++) {
      await expect(storage.put("new", Buffer.alloc(8_000_000))).rejects.toThrow("s3:PutObject on");
    }
    await expect(storage.delete("app")).rejects.toThrow("s3:DeleteObject on");
  });

  test("each read names its missing permission", async () => {
    const bucket = await createBucket();
    const { versionId } = await bucket.storage.put("app", content);
    const { storage } = bucket.as(await createUser(sharedMinio(), ["s3:PutObject"]));
    await expect(all(storage.listHeads(""))).rejects.toThrow("s3:ListBucket on");
    await expect(all(storage.listVersions(""))).rejects.toThrow("s3:ListBucketVersions on");
    await expect(storage.get("app")).rejects.toThrow("s3:GetObject on");
    await expect(storage.get("app", { versionId })).rejects.toThrow("s3:GetObjectVersion on");
  });

  test("an unversioned bucket keeps one version, called null", async () => {
    const { storage } = await createBucket(sharedMinio(), { versioning: false });
    expect(await storage.versioning()).toBe("off");
    const { etag } = await storage.put("app", content, { condition: "absent" });
    expect(await storage.put("app", Buffer.from("two"), { condition: { etag } })).toMatchObject({ versionId: "null" });
    expect(await all(storage.listVersions(""))).toMatchObject([{ versionId: "null", size: 3 }]);
    expect(await storage.get("app", { versionId: "null" })).toMatchObject({ versionId: "null", size: 3 });
  });

  test("a suspended bucket keeps its old versions under the null one", async () => {
    const { name, storage } = await createBucket();
    expect(await storage.versioning()).toBe("enabled");
    const kept = await storage.put("app", content);
    await setVersioning(sharedMinio(), name, "Suspended");
    await storage.put("app", Buffer.from("lost"));
    await storage.put("app", Buffer.from("top"));
    expect(await storage.versioning()).toBe("suspended");
    expect(await all(storage.listVersions(""))).toMatchObject([{ versionId: "null", size: 3 }, kept]);
  });

  test.each([{ ServerSideEncryption: "AES256" }, { ServerSideEncryption: "aws:kms", SSEKMSKeyId: KMS_KEY }])(
    "encryption at rest by $ServerSideEncryption survives a rewrite",
    async (encryption) => {
      const { name, storage } = await createBucket();
      const original = new PutObjectCommand({ Bucket: name, Key: "app", Body: content, ...encryption });
      await withClient(sharedMinio(), (client) => client.send(original));
      const { atRest, etag } = await storage.get("app");
      expect(atRest.algorithm).toBe(encryption.ServerSideEncryption);
      expect(await all(storage.listVersions(""))).toMatchObject([{ etag, size: 2 }]);
      await storage.put("app", Buffer.from("two"), { atRest, condition: { etag } });
      expect(await storage.get("app")).toMatchObject({ atRest, size: 3 });
    },
  );
});
