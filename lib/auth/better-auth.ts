import { drizzleAdapter } from "better-auth/adapters/drizzle";
import { betterAuth } from "better-auth/minimal";
import { type Runtime, shared } from "@/lib/runtime/runtime";
import { accounts, sessions, users, verifications } from "./tables";

function createAuth(runtime: Runtime) {
  return betterAuth({
    baseURL: runtime.settings.url,
    secret: runtime.secret,
    telemetry: { enabled: false },
    database: drizzleAdapter(runtime.db, {
      provider: "pg",
      schema: { user: users, session: sessions, account: accounts, verification: verifications },
    }),
    emailAndPassword: { enabled: true, disableSignUp: true },
    rateLimit: { enabled: false },
    advanced: { cookiePrefix: "statehouse", useSecureCookies: runtime.settings.url.startsWith("https:") },
  });
}

export function authOf(runtime: Runtime): ReturnType<typeof createAuth> {
  return shared(runtime, "auth", () => createAuth(runtime));
}
