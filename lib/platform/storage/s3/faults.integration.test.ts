import { once } from "node:events";
import { createServer, request } from "node:http";
import { describe, expect, onTestFinished, test } from "vitest";
import { createBucket } from "@/e2e/harness/minio";
import { hasTools } from "@/e2e/harness/tools";
import { S3Storage } from "./s3-storage";

const content = Buffer.from("0123456789".repeat(100));
const first = (pages) => pages[Symbol.asyncIterator]().next();
const answer = (status, body) => (_forward, response) => response.writeHead(status).end(body);
const s3Error = (status, code) => answer(status, `<Error><Code>${code}</Code><Message>private</Message></Error>`);
const half = (then) => async (forward, response) => {
  const { status, headers, body } = await forward();
  response.writeHead(status, headers).write(body.subarray(0, body.length / 2), () => then(response));
};
const cutShort = half((response) => response.destroy());
/** Ends in good order, so that only the content shows the cut. */
const withoutLength = (share) => async (forward, response) => {
  const { status, headers, body } = await forward();
  const { "content-length": _length, ...rest } = headers;
  response.writeHead(status, rest).end(body.subarray(0, Math.ceil(body.length * share)));
};
const stall = half(() => {});

/** A real bucket behind a proxy, where `fault` handles the first `times` requests of one method. */
async function behindProxy(method, fault, { times = 1, stallMs = 20_000 } = {}) {
  const bucket = await createBucket();
  let left = times;
  const proxy = createServer(async (incoming, response) => {
    async function forward() {
      const { hostname, port } = new URL(bucket.settings.endpoint);
      const outgoing = request({
        hostname,
        port,
        path: incoming.url,
        method: incoming.method,
        headers: incoming.headers,
      });
      const [reply] = await once(incoming.pipe(outgoing), "response");
      return { status: reply.statusCode, headers: reply.headers, body: Buffer.concat(await reply.toArray()) };
    }
    if ((method === "*" || incoming.method === method) && left-- > 0) return fault(forward, response, bucket.storage);
    const { status, headers, body } = await forward();
    response.writeHead(status, headers).end(body);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => proxy.close().closeAllConnections());
  const endpoint = `http://127.0.0.1:${proxy.address().port}`;
  return {
    direct: bucket.storage,
    storage: new S3Storage({ ...bucket.settings, endpoint }, { backoffMs: 1, stallMs }),
  };
}

describe.skipIf(!hasTools("minio"))("S3 over a bad network", () => {
  test.each([
    ["a body cut short", cutShort],
    ["a body cut short with no length", withoutLength(0.5)],
    ["a body that stalls", stall],
    ["silence", () => {}],
    ["a 503", s3Error(503, "SlowDown")],
    ["a gateway's page", answer(502, "<html><hr>Bad gateway")],
  ])("a read is retried after %s", async (_name, fault) => {
    const { direct, storage } = await behindProxy("GET", fault, { stallMs: 1000 });
    await direct.put("app", content);
    expect((await storage.get("app")).bytes).toEqual(content);
  });

  test("whole answers with no length are taken as they are", async () => {
    const { direct, storage } = await behindProxy("GET", withoutLength(1), { times: 99 });
    await direct.put("app", content);
    await direct.put("empty", Buffer.alloc(0));
    expect([(await storage.get("app")).bytes, (await storage.get("empty")).size]).toEqual([content, 0]);
    expect((await first(storage.listHeads(""))).value).toHaveLength(2);
  });

  test.each([
    ["its length", cutShort],
    ["no length", withoutLength(0.8)],
  ])("a body or listing that is always cut short, with %s, is an error and never a result", async (_name, fault) => {
    const { direct, storage } = await behindProxy("GET", fault, { times: 99 });
    await direct.put("app", content);
    await expect(storage.get("app", { firstBytes: 100 })).rejects.toMatchObject({ fault: "unavailable" });
    await expect(storage.versioning()).rejects.toMatchObject({ fault: "unavailable" });
    await expect(storage.get("app")).rejects.toMatchObject({ fault: "unavailable" });
    await expect(first(storage.listVersions(""))).rejects.toThrow("before its answer was complete");
  });

  test("a conditional put is retried after a 409", async () => {
    const { direct, storage } = await behindProxy("PUT", s3Error(409, "ConditionalRequestConflict"));
    expect(await storage.put("app", content, { condition: "absent" })).toEqual({
      etag: (await direct.get("app")).etag,
      versionId: (await direct.get("app")).versionId,
    });
  });

  test("a large put that is cut off arrives whole on the next attempt", async () => {
    const { direct, storage } = await behindProxy("PUT", (_forward, response) => response.destroy());
    const large = Buffer.alloc(3_000_000, content);
    await storage.put("app", large);
    expect(large.equals((await direct.get("app")).bytes)).toBe(true);
  });

  test.each([undefined, "absent"])("a put (condition: %s) whose answer is lost writes once", async (condition) => {
    const { direct, storage } = await behindProxy("PUT", (forward, response) =>
      forward().then(() => response.destroy()),
    );
    const written = await storage.put("app", content, { condition });
    expect((await first(direct.listVersions(""))).value).toMatchObject([written]);
  });

  test("another's write of the same bytes is not taken for our own", async () => {
    const { storage } = await behindProxy("PUT", async (_forward, response, direct) => {
      await direct.put("app", content);
      response.destroy();
    });
    await expect(storage.put("app", content, { condition: "absent" })).rejects.toMatchObject({
      fault: "precondition-failed",
    });
  });

  test("a delete whose answer is lost spares what another has written since", async () => {
    const { direct, storage } = await behindProxy("DELETE", async (forward, response, other) => {
      await forward();
      await other.put("app.tflock", Buffer.from("theirs"));
      response.destroy();
    });
    await direct.put("app.tflock", content);
    await storage.delete("app.tflock");
    expect(await direct.get("app.tflock")).toMatchObject({ size: 6 });
  });

  test.each([
    [200, "<html><body>private</body></html>"],
    [200, ""],
    [404, "<html><body>private</body></html>"],
    [403, "private"],
  ])("a web server's %i page is never an empty bucket or a finished write", async (status, page) => {
    const { storage } = await behindProxy("*", answer(status, page), { times: 99 });
    const calls = [first(storage.listHeads("")), first(storage.listVersions("")), storage.get("app")];
    for (const { reason } of await Promise.allSettled([...calls, storage.put("app", content), storage.versioning()])) {
      expect(reason.message).toMatch(/does not answer like S3.*AWS_ENDPOINT_URL_S3/);
      expect(reason.message).not.toContain("private");
    }
  });

  test("a server that cannot list versions says so", async () => {
    const { storage } = await behindProxy("GET", s3Error(501, "NotImplemented"));
    await expect(first(storage.listVersions(""))).rejects.toMatchObject({ fault: "unsupported" });
  });
});
