/** Gives a CI job a token of Statehouse's own for its service's, and renews that while the job goes on. */

import { eq } from "drizzle-orm";
import { decodeJwt } from "jose";
import * as z from "zod";
import { recordAudit } from "@/lib/access/audit/record";
import { actorOfJob, isJobToken, type JobPass, openJobToken, sealJobToken } from "@/lib/access/auth/job-tokens";
import { recordRefusedCredential, type Visit } from "@/lib/access/auth/refused-credentials";
import { trustedRepositories } from "@/lib/access/auth/tables";
import { repositoryName } from "@/lib/core/repository/address";
import { HOUR_MS } from "@/lib/core/time/units";
import { isServiceError, ServiceError } from "@/lib/platform/process/errors";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { claimedJob } from "./claims";
import { verifyCiToken } from "./verify";

const LIFE_MS = HOUR_MS;
const LONGEST_JOB_MS = 24 * HOUR_MS;
const ACTION = "token.sign-in";

export const ciSignIn = z.object({ token: z.string().trim().min(1) });

export interface JobToken {
  token: string;
  expiresInSeconds: number;
}

function refuse(message: string): never {
  throw new ServiceError("unauthenticated", message);
}

function issue(runtime: Runtime, pass: Omit<JobPass, "expiresAt">): JobToken {
  const now = Date.now();
  const expiresAt = Math.min(now + LIFE_MS, pass.signedInAt + LONGEST_JOB_MS);
  return { token: sealJobToken(runtime, { ...pass, expiresAt }), expiresInSeconds: (expiresAt - now) / 1000 };
}

/** GitLab gives a job one token at its start, which may expire long before the job does. GitHub can be asked again. */
async function renew(runtime: Runtime, token: string): Promise<JobToken> {
  const found = await openJobToken(runtime, token);
  if (found?.trust.service !== "gitlab") refuse("This job's sign-in cannot be renewed. Run the job again.");
  return issue(runtime, found.pass);
}

function claimedIssuer(token: string): string | undefined {
  try {
    return decodeJwt(token).iss;
  } catch {
    return refuse("This is not a CI service's OIDC token. In GitLab, name it STATEHOUSE_ID_TOKEN under id_tokens.");
  }
}

async function exchange({ runtime, origin }: Visit, token: string): Promise<JobToken> {
  const issuer = claimedIssuer(token);
  const trusts = (await runtime.db.select().from(trustedRepositories)).filter((trust) => trust.issuer === issuer);
  const [first] = trusts;
  if (!first) refuse("No repository of this CI token's issuer is trusted. An admin can add it under Settings → CI.");
  const payload = await verifyCiToken(runtime, first.issuer, token);
  const { repositoryId, job, foreign } = claimedJob(first.service, first.issuer, payload);
  if (foreign) refuse(foreign);
  const trust = trusts.find((candidate) => candidate.repositoryId === repositoryId);
  if (!trust)
    refuse(
      `${repositoryName(job.repository)} (id ${repositoryId}) is not trusted. An admin can add it under Settings → CI.`,
    );
  await runtime.db.transaction(async (tx) => {
    await tx.update(trustedRepositories).set({ lastUsedAt: new Date() }).where(eq(trustedRepositories.id, trust.id));
    const event = { action: ACTION, phrase: "signed in from a job", details: { ref: job.ref, commit: job.commit } };
    await recordAudit(tx, { runtime, origin, actor: actorOfJob(trust, job) }, event);
  });
  return issue(runtime, { trustId: trust.id, job, signedInAt: Date.now() });
}

/** `token` is the CI service's, or one that this gave earlier. */
export async function signInJob(visit: Visit, token: string): Promise<JobToken> {
  try {
    return await (isJobToken(token) ? renew(visit.runtime, token) : exchange(visit, token));
  } catch (error) {
    if (isServiceError(error, "unauthenticated")) {
      const phrase = "was refused when trying to sign in as a CI job";
      await recordRefusedCredential(visit, { action: ACTION, phrase, details: { reason: error.message } });
    }
    throw error;
  }
}
