import { HOST_HEADER, SECURE_HEADER } from "@/lib/platform/http/client-headers";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Settings } from "@/lib/platform/settings/settings";

function isOwnOrigin(settings: Settings, headers: Headers, origin: string): boolean {
  if (origin === settings.url) return true;
  if (!URL.canParse(origin)) return false;
  const { host, protocol } = new URL(origin);
  // Anyone on the network can forge the plain-HTTP twin of a site that is served over TLS.
  if (protocol !== "https:" && (headers.has(SECURE_HEADER) || settings.url === `https://${host}`)) return false;
  return host === (headers.get(HOST_HEADER) ?? headers.get("host"));
}

/** Browsers say where a request comes from. Scripts say nothing, and no other site can use their cookies. */
export function checkOrigin(settings: Settings, headers: Headers): void {
  const origin = headers.get("origin");
  const sameOrigin =
    origin === null
      ? !["cross-site", "same-site"].includes(headers.get("sec-fetch-site") ?? "")
      : isOwnOrigin(settings, headers, origin);
  if (sameOrigin) return;
  throw new ServiceError(
    "forbidden",
    "This request came from another site. If it did not, set STATEHOUSE_URL to the address in your browser.",
    "cross-origin",
  );
}
