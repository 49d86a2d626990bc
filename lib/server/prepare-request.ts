import type { IncomingMessage, ServerResponse } from "node:http";
import type { Runtime } from "@/lib/runtime/runtime";
import { CLIENT_HEADER, INTERNAL_PREFIX, METHOD_HEADER, PATH_HEADER } from "./headers";

/** Runs before Next.js sees a request. Returns false if it has answered by itself. */
export function prepareRequest(_runtime: Runtime, request: IncomingMessage, response: ServerResponse): boolean {
  for (const name of Object.keys(request.headers)) if (name.startsWith(INTERNAL_PREFIX)) delete request.headers[name];
  request.headers[CLIENT_HEADER] = request.socket.remoteAddress;
  request.headers[PATH_HEADER] = request.url;
  if ((request.method === "LOCK" || request.method === "UNLOCK") && request.url?.startsWith("/api/backend/")) {
    request.headers[METHOD_HEADER] = request.method;
    request.method = "POST";
  }
  response.setHeader("x-content-type-options", "nosniff");
  return true;
}
