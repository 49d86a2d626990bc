/** Loopback proxies that misbehave on request, in front of a test's own MinIO and PostgreSQL. */
import { once } from "node:events";
import { createServer as createHttpServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import { type AddressInfo, connect, createServer, type Server, type Socket } from "node:net";
import { pipeline } from "node:stream/promises";

export const FAULTS = ["time-out", "reset", "truncated", "503"] as const;
/** Half the body, ended in good order: under no length, or under one that fits what is left. */
export const QUIET_CUTS = ["cut-without-length", "cut-with-new-length"] as const;
export type Fault = (typeof FAULTS | typeof QUIET_CUTS)[number];

export interface StorageProxy {
  url: string;
  /** Decides each request's fate. It may take its time, which holds the request. */
  decide: (request: IncomingMessage) => Fault | undefined | Promise<Fault | undefined>;
  close(): void;
}

export interface DatabaseProxy {
  url: string;
  /** Drops every connection, and each new one until `restore`. */
  cut(): void;
  restore(): void;
  close(): void;
}

async function listenInPlaceOf(server: Server, target: string): Promise<URL> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = new URL(target);
  url.port = String((server.address() as AddressInfo).port);
  return url;
}

async function answer(target: URL, incoming: IncomingMessage, response: ServerResponse, fault?: Fault): Promise<void> {
  if (fault === "time-out") return;
  if (fault === "reset") return void incoming.socket.resetAndDestroy();
  if (fault === "503") return void response.writeHead(503).end("<Error><Code>SlowDown</Code></Error>");
  const { url: path, method, headers } = incoming;
  const outgoing = request({ hostname: target.hostname, port: target.port, path, method, headers, agent: false });
  const [[reply]] = await Promise.all([once(outgoing, "response"), pipeline(incoming, outgoing)]);
  if (fault === "cut-without-length" || fault === "cut-with-new-length") {
    const whole = Buffer.concat(await reply.toArray());
    const half = whole.subarray(0, Math.ceil(whole.length / 2));
    const { "content-length": _length, ...rest } = reply.headers;
    const length = fault === "cut-with-new-length" && { "content-length": half.length };
    return void response.writeHead(reply.statusCode, { ...rest, ...length }).end(half);
  }
  response.writeHead(reply.statusCode, reply.headers);
  if (fault !== "truncated") return pipeline(reply, response);
  const body = Buffer.concat(await reply.toArray());
  response.write(body.subarray(0, body.length / 2), () => response.destroy());
}

export async function proxyStorage(endpoint: string): Promise<StorageProxy> {
  const server = createHttpServer(async (incoming, response) => {
    await answer(new URL(endpoint), incoming, response, await proxy.decide(incoming)).catch(() => response.destroy());
  });
  const proxy: StorageProxy = {
    url: (await listenInPlaceOf(server, endpoint)).origin,
    decide: () => undefined,
    close: () => server.close().closeAllConnections(),
  };
  return proxy;
}

export async function proxyDatabase(databaseUrl: string): Promise<DatabaseProxy> {
  const { hostname, port } = new URL(databaseUrl);
  const clients = new Set<Socket>();
  let down = false;
  const server = createServer({ noDelay: true }, (client) => {
    if (down) return void client.resetAndDestroy();
    clients.add(client);
    const upstream = connect({ host: hostname, port: Number(port), noDelay: true });
    const end = (): void => {
      clients.delete(client);
      client.destroy();
      upstream.destroy();
    };
    pipeline(client, upstream, client).then(end, end);
  });
  const cut = (): void => {
    down = true;
    for (const client of clients) client.destroy();
  };
  return {
    url: (await listenInPlaceOf(server, databaseUrl)).href,
    cut,
    restore() {
      down = false;
    },
    close() {
      cut();
      server.close();
    },
  };
}

/** The same numbers in [0, 1) on every run. */
export function seededRandom(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}
