import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { type PutObjectCommand, S3Client } from "@aws-sdk/client-s3";
import { collectBytes } from "@/lib/platform/process/large-bytes";
import { clientOptions, type Patience } from "./connection";
import type { S3Settings } from "./settings";

interface Message {
  headers: Record<string, string>;
  body: Readable;
}

const HEAD_START_MS = 500;

const bodyOfResponse = new WeakMap<object, Buffer>();
const bodyOfOutput = new WeakMap<object, Buffer>();

/** For an answer whose end went unnoticed, as it does without a Content-Length. It is retried like any other cut. */
export function cutShort(): Error {
  return Object.assign(new Error("The answer was cut short."), { code: "ERR_STREAM_PREMATURE_CLOSE" });
}

/** A listing that lacks its last keys would pass for their deletion. */
function isUnclosedXml(body: Buffer): boolean {
  const [, root] = /<(List\w+|VersioningConfiguration)(?:\s[^>]*)?(?<!\/)>/.exec(body.toString("utf8", 0, 500)) ?? [];
  return root !== undefined && body.lastIndexOf(`</${root}>`) < 0;
}

export function createClient(settings: S3Settings, patience: Patience): S3Client {
  const client = new S3Client({
    ...clientOptions(settings, patience),
    forcePathStyle: settings.endpoint !== undefined,
    // Writes carry Content-MD5, which every S3 server checks. Older servers reject the newer checksums.
    requestChecksumCalculation: "WHEN_REQUIRED",
    responseChecksumValidation: "WHEN_REQUIRED",
  });
  // Nearest the wire, so that a body cut short fails the request itself and is retried with it.
  client.middlewareStack.add(
    (next, { commandName }) =>
      async (args) => {
        const { headers } = args.request as Message;
        // MinIO drops the connection after a 412, which would fail the next request to use it.
        if (headers["if-match"] ?? headers["if-none-match"]) headers.connection = "close";
        const result = await next(args);
        const response = result.response as Message;
        const body = await collectBytes(response.body, Number(response.headers["content-length"]));
        if (commandName !== "GetObjectCommand" && isUnclosedXml(body)) throw cutShort();
        bodyOfResponse.set(response, body);
        response.body = Readable.from([body], { objectMode: false });
        return result;
      },
    { step: "deserialize", priority: "low", name: "readWholeBody" },
  );
  client.middlewareStack.add(
    (next) => async (args) => {
      const result = await next(args);
      const body = bodyOfResponse.get(result.response as Message);
      if (body !== undefined) bodyOfOutput.set(result.output, body);
      return result;
    },
    { step: "initialize", name: "keepWholeBody" },
  );
  return client;
}

/**
 * A server that refuses a large upload hangs up on it, and the broken write can hide its answer. With agents of our
 * own the SDK does not wait for "100 Continue", so this sends the headers first and the body a moment later.
 */
export function sendHeadersFirst(command: PutObjectCommand, bytes: Uint8Array): void {
  async function* lateBody(): AsyncIterable<Uint8Array> {
    await sleep(HEAD_START_MS);
    yield bytes;
  }
  command.middlewareStack.add(
    (next) => (args) => {
      const request = args.request as Message;
      if (request.headers.Expect) request.body = Readable.from(lateBody(), { objectMode: false });
      return next(args);
    },
    { step: "deserialize", name: "sendHeadersFirst" },
  );
}

/** The bytes behind the output of a command. */
export function rawBody(output: object): Buffer {
  const body = bodyOfOutput.get(output);
  if (body === undefined) throw new Error("The response was not read.");
  return body;
}

/** Any web server can answer 200, and the SDK would take its page for an empty bucket or a finished write. */
export function assertFromS3(looksRight: boolean): void {
  if (!looksRight) throw Object.assign(new Error("Not an S3 response."), { $metadata: { httpStatusCode: 200 } });
}
