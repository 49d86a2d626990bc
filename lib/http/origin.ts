import { ServiceError } from "@/lib/runtime/errors";
import type { Settings } from "@/lib/settings/settings";

/** Browsers say where a request comes from. Scripts say nothing, and no other site can use their cookies. */
export function checkOrigin(settings: Settings, headers: Headers): void {
  const origin = headers.get("origin");
  const sameOrigin =
    origin === null
      ? !["cross-site", "same-site"].includes(headers.get("sec-fetch-site") ?? "")
      : origin === settings.url || (URL.canParse(origin) && new URL(origin).host === headers.get("host"));
  if (sameOrigin) return;
  throw new ServiceError(
    "forbidden",
    "This request came from another site. If it did not, set STATEHOUSE_URL to the address in your browser.",
    "cross-origin",
  );
}
