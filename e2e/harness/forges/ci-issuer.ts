/** Makes a forge's stand-in the issuer of its CI jobs' tokens too, as Enterprise Server and GitLab are. */
import { generateKeyPairSync } from "node:crypto";
import { type JWTPayload, SignJWT } from "jose";
import { uniqueName } from "../tools";
import { hash, type StandIn } from "./stand-in";

export const REPOSITORY_ID = "7001";

export interface Run {
  /** In full. */
  ref: string;
  event: string;
  sha?: string;
  /** Added last. An undefined one is left out. */
  claims?: JWTPayload;
}

export interface CiIssuer {
  /** What an admin enters. */
  trust: { service: "github" | "gitlab"; issuer: string; repositoryId: string; name: string };
  /** Gives the function that signs tokens for one new job. */
  job(run: Run): (audience: string) => Promise<string>;
  /** The variables with which a GitHub runner offers that job its tokens. */
  runner(run: Run): Record<string, string>;
  rotateKey(): void;
}

let jobs = 0;

const newKey = () => ({ kid: uniqueName("key"), ...generateKeyPairSync("rsa", { modulusLength: 2048 }) });

export function issueCiTokens(forge: StandIn): CiIssuer {
  const service = forge.connection.kind === "github" ? "github" : "gitlab";
  const issuer = service === "github" ? `${forge.url}/_services/token` : forge.url;
  const name = forge.repository.slice(forge.url.length + 1);
  const keysAt = `${issuer}/${service === "github" ? ".well-known/jwks" : "oauth/discovery/keys"}`;
  const runners = new Map<string, ReturnType<CiIssuer["job"]>>();
  let key = newKey();

  function claimsOf({ ref, event, sha = hash() }: Run): JWTPayload {
    const id = String(++jobs);
    return service === "github"
      ? {
          repository_id: REPOSITORY_ID,
          repository: name,
          ref,
          sha,
          event_name: event,
          run_id: id,
          run_attempt: "1",
          actor: "starter",
        }
      : {
          project_id: REPOSITORY_ID,
          job_project_id: REPOSITORY_ID,
          project_path: name,
          ref_path: ref,
          sha,
          pipeline_source: event,
          job_id: id,
          user_login: "starter",
        };
  }

  const job: CiIssuer["job"] = (run) => {
    const claims = claimsOf(run);
    return (aud) =>
      new SignJWT({
        iss: issuer,
        aud,
        sub: "unused",
        exp: Math.floor(Date.now() / 1000) + 300,
        ...claims,
        ...run.claims,
      })
        .setProtectedHeader({ alg: "RS256", kid: key.kid })
        .sign(key.privateKey);
  };

  forge.intercept = ({ path, query, headers }) => {
    const address = new URL(path, issuer).href;
    if (address === `${issuer}/.well-known/openid-configuration`) return [200, { issuer, jwks_uri: keysAt }];
    if (address === keysAt) return [200, { keys: [{ ...key.publicKey.export({ format: "jwk" }), kid: key.kid }] }];
    const sign = path === "/runner" && runners.get(headers.authorization ?? "");
    return sign ? sign(query.get("audience")!).then((value) => [200, { value }]) : undefined;
  };

  return {
    trust: { service, issuer, repositoryId: REPOSITORY_ID, name },
    job,
    runner(run) {
      const bearer = uniqueName("runner");
      runners.set(`Bearer ${bearer}`, job(run));
      return {
        ACTIONS_ID_TOKEN_REQUEST_URL: new URL("/runner?api-version=2.0", issuer).href,
        ACTIONS_ID_TOKEN_REQUEST_TOKEN: bearer,
      };
    },
    rotateKey() {
      key = newKey();
    },
  };
}
