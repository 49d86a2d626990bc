import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export interface Receiver {
  url: string;
  requests: { path: string; headers: IncomingHttpHeaders; body: string }[];
  close(): void;
}

/** Stands at the other end of a webhook. `answer` is given the request's number, from 1. */
export async function startReceiver(
  answer: (response: ServerResponse, count: number) => unknown = (response) => response.end(),
): Promise<Receiver> {
  const requests: Receiver["requests"] = [];
  const server = createServer(async (request, response) => {
    answer(response, requests.push({ path: request.url ?? "", headers: request.headers, body: await text(request) }));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    close: () => server.close().closeAllConnections(),
  };
}
