import type { IncomingMessage, ServerResponse } from "node:http";
import { authSettings } from "@/lib/access/auth/settings";
import { BACKEND_PATH } from "@/lib/core/terraform/backend-block";
import { HOST_HEADER, LOCAL_HEADER, SECURE_HEADER } from "@/lib/platform/http/client-headers";
import { clientOf, isForwardedHeader } from "@/lib/platform/http/forwarded";
import { CLIENT_HEADER, INTERNAL_PREFIX, METHOD_HEADER, PATH_HEADER } from "@/lib/platform/http/headers";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { contentSecurityPolicy, securityHeaders } from "./security-headers";

/** Next.js would answer these with a 500, or with a redirect, which the API never gives. */
function faultOfPath(url: string): string | undefined {
  const [path = ""] = url.split("?", 1);
  if (!path.startsWith("/")) return "The path must start with a slash.";
  if (/^[/\\]+api[/\\]/.test(path) && /\/\/|\\/.test(path))
    return "The path holds a doubled slash or a backslash. Remove it and try again.";
  // Next.js would resolve them and answer 404, which Terraform reads as "no state".
  if (path.startsWith(BACKEND_PATH) && /\/(\.|%2e){1,2}(\/|$)/i.test(path))
    return "A state's name cannot hold . or .. as a segment.";
  try {
    return decodeURIComponent(path).includes("\0") ? "The path holds a NUL character. Remove it." : undefined;
  } catch {
    return "The path holds a broken percent escape. Write a percent sign as %25.";
  }
}

/** Runs before Next.js sees a request. Returns false if it has answered by itself. */
export function prepareRequest({ settings }: Runtime, request: IncomingMessage, response: ServerResponse): boolean {
  const { headers } = request;
  const client = clientOf(request.socket.remoteAddress, headers, authSettings(settings).trustedProxies);
  for (const name of Object.keys(headers))
    if (name.startsWith(INTERNAL_PREFIX) || isForwardedHeader(name)) delete headers[name];
  if (client.address) headers[CLIENT_HEADER] = client.address;
  if (client.host) headers[HOST_HEADER] = client.host;
  if (client.secure) headers[SECURE_HEADER] = "true";
  if (client.local) headers[LOCAL_HEADER] = "true";
  headers[PATH_HEADER] = request.url;
  if ((request.method === "LOCK" || request.method === "UNLOCK") && request.url?.startsWith(BACKEND_PATH)) {
    headers[METHOD_HEADER] = request.method;
    request.method = "POST";
  }

  // Next.js reads the nonce for its scripts from the request's copy.
  const policy = contentSecurityPolicy(settings.env.STATEHOUSE_DEV_ROOT !== undefined);
  headers["content-security-policy"] = policy;
  response.setHeader("content-security-policy", policy);
  for (const [name, value] of Object.entries(securityHeaders(client.secure || settings.url.startsWith("https:"))))
    response.setHeader(name, value);

  const message = faultOfPath(request.url ?? "");
  if (!message) return true;
  response.writeHead(400, { "content-type": "application/json; charset=utf-8" });
  response.end(JSON.stringify({ error: { code: "invalid", message } }));
  return false;
}
