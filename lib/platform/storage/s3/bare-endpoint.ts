import { connect } from "node:tls";
import type { Storage } from "../port/storage";
import { S3Storage } from "./s3-storage";
import type { S3Settings } from "./settings";

/** Undefined if nothing answers. No credential is sent, so the certificate is left for the real connection to judge. */
function detectScheme(endpoint: string): Promise<"http" | "https" | undefined> {
  const { hostname, port } = new URL(`tcp://${endpoint}`);
  if (port === "") return Promise.resolve("https");
  return new Promise((resolve) => {
    const socket = connect({ host: hostname.replace(/^\[|\]$/g, ""), port: Number(port), timeout: 5000 });
    const finish = (scheme?: "http" | "https"): void => {
      socket.destroy();
      resolve(scheme);
    };
    socket.on("secureConnect", () => finish("https")).on("timeout", finish);
    socket.on("error", ({ code = "", message }: NodeJS.ErrnoException) => {
      if (/WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG|wrong version number/.test(code + message)) finish("http");
      else finish(/CERT|ISSUER|SIGNATURE/.test(code) ? "https" : undefined);
    });
  });
}

/** For an endpoint written as `host:9000`. The first call that reaches the server learns whether it speaks TLS. */
export function openBareEndpoint(settings: S3Settings, endpoint: string): Storage {
  const https = new S3Storage({ ...settings, endpoint: `https://${endpoint}` });
  const stores = { https, http: new S3Storage({ ...settings, endpoint: `http://${endpoint}` }) };
  let scheme: keyof typeof stores | undefined;
  async function store(): Promise<Storage> {
    scheme ??= await detectScheme(endpoint);
    return stores[scheme ?? "https"];
  }
  return {
    location: https.location,
    async *listHeads(prefix) {
      yield* (await store()).listHeads(prefix);
    },
    async *listVersions(prefix) {
      yield* (await store()).listVersions(prefix);
    },
    get: async (key, options) => (await store()).get(key, options),
    put: async (key, bytes, options) => (await store()).put(key, bytes, options),
    rehearsePut: async (key, atRest) => (await store()).rehearsePut?.(key, atRest),
    delete: async (key) => (await store()).delete(key),
    versioning: async () => (await store()).versioning(),
    close() {
      stores.http.close();
      stores.https.close();
    },
  };
}
