/** A real OpenID Connect provider on loopback. Its sign-in page is a link for each subject. */
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import Provider from "oidc-provider";
import { type Env, freePort } from "./tools";

const CLIENT = { id: "statehouse", secret: "a-client-secret-for-tests" };
const SCOPE = "openid email profile";

export interface IdentityProvider {
  /** Statehouse's settings for this provider. */
  env: Env;
  /** Claims by subject. Change them at any time. */
  people: Record<string, { email: string; email_verified: boolean; name?: string; groups?: string[] }>;
  start(): Promise<void>;
  stop(): Promise<void>;
}

/** `inIdToken` are the claims that the ID token carries. The rest are only at the userinfo endpoint. */
export async function createIdentityProvider(statehouseUrl: string, inIdToken: string[]): Promise<IdentityProvider> {
  const port = await freePort();
  const issuer = `http://127.0.0.1:${port}`;
  const people: IdentityProvider["people"] = {};
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const provider = new Provider(issuer, {
    clients: [
      {
        client_id: CLIENT.id,
        client_secret: CLIENT.secret,
        redirect_uris: [`${statehouseUrl}/api/auth/callback/oidc`],
      },
    ],
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
    cookies: { keys: ["a cookie key for tests"] },
    claims: { email: ["email", "email_verified"], profile: ["name", "groups"] },
    conformIdTokenClaims: false,
    pkce: { required: () => true },
    features: { devInteractions: { enabled: false } },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    findAccount: (_context: unknown, sub: string) => ({
      accountId: sub,
      claims(use: string) {
        const given = Object.entries(people[sub] ?? {});
        return { sub, ...Object.fromEntries(given.filter(([name]) => use !== "id_token" || inIdToken.includes(name))) };
      },
    }),
  });

  const answer = provider.callback();
  const server = createServer(async (request, response) => {
    const url = new URL(request.url ?? "/", issuer);
    if (!url.pathname.startsWith("/interaction/")) return answer(request, response);
    const accountId = url.searchParams.get("as");
    if (!accountId) {
      const links = [...Object.keys(people), "cancel"].map((sub) => `<a href="?as=${sub}">${sub}</a>`);
      return void response.setHeader("content-type", "text/html").end(links.join(" "));
    }
    if (accountId === "cancel") return provider.interactionFinished(request, response, { error: "access_denied" });
    const grant = new provider.Grant({ accountId, clientId: CLIENT.id });
    grant.addOIDCScope(SCOPE);
    const consent = { grantId: await grant.save() };
    await provider.interactionFinished(request, response, { login: { accountId }, consent });
  });

  return {
    env: {
      STATEHOUSE_URL: statehouseUrl,
      STATEHOUSE_OIDC_ISSUER: issuer,
      STATEHOUSE_OIDC_CLIENT_ID: CLIENT.id,
      STATEHOUSE_OIDC_CLIENT_SECRET: CLIENT.secret,
    },
    people,
    start: async () => void (await once(server.listen(port, "127.0.0.1"), "listening")),
    async stop() {
      server.closeAllConnections();
      await once(server.close(), "close");
    },
  };
}
