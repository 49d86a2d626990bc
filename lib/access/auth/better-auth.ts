import type { BetterAuthOptions } from "better-auth";
import type { Runtime } from "@/lib/platform/runtime/runtime";

function inOurTerms(message: string): string {
  return message.replace(/\n.*/s, "").replaceAll("BETTER_AUTH_SECRET", "STATEHOUSE_SECRET");
}

/** better-auth's own endpoints are not served: each sign-in must commit together with its audit entry. */
export function commonOptions({ settings, secret, log }: Runtime) {
  return {
    baseURL: settings.url,
    secret,
    telemetry: { enabled: false },
    rateLimit: { enabled: false },
    // Only the message: what comes with it may hold a query's parameters.
    logger: { log: (_level, message) => log.warn(`sign-in: ${inOurTerms(String(message))}`) },
    advanced: {
      // Cookies ignore ports, and the demo may run beside a real installation.
      cookiePrefix: settings.demo ? "statehouse-demo" : "statehouse",
      useSecureCookies: settings.url.startsWith("https:"),
      database: { validateSchema: false },
    },
  } satisfies BetterAuthOptions;
}
