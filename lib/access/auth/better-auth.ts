import type { BetterAuthOptions } from "better-auth";
import { drizzleAdapter } from "better-auth/adapters/drizzle";
import { betterAuth } from "better-auth/minimal";
import { type Runtime, shared } from "@/lib/platform/runtime/runtime";
import { sessions, users } from "./tables";

declare module "@/lib/platform/runtime/runtime" {
  interface Memory {
    auth: ReturnType<typeof createAuth>;
  }
}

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
      // Only the tables of people and sessions are shared with it.
      database: { validateSchema: false },
    },
  } satisfies BetterAuthOptions;
}

function createAuth(runtime: Runtime) {
  return betterAuth({
    ...commonOptions(runtime),
    database: drizzleAdapter(runtime.db, { provider: "pg", schema: { user: users, session: sessions } }),
    session: { disableSessionRefresh: true, additionalFields: { method: { type: "string" } } },
  });
}

export function authOf(runtime: Runtime): ReturnType<typeof createAuth> {
  return shared(runtime, "auth", () => createAuth(runtime));
}
