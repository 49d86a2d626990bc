/** What a CI job holds once it has signed in. It is sealed and not stored; its rights are read afresh at each use. */
import { eq } from "drizzle-orm";
import type { Actor, CiJob } from "@/lib/core/permissions/access";
import { repositoryName } from "@/lib/core/repository/address";
import { seal, unseal } from "@/lib/platform/runtime/keys";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { type TrustedRepository, trustedRepositories } from "./tables";

const PREFIX = "sth_job_";

export interface JobPass {
  trustId: string;
  job: CiJob;
  /** When the CI service last vouched for the job. */
  signedInAt: number;
  expiresAt: number;
}

/** Nothing that is sealed for another purpose can pass for a job's token. */
function keyOf({ hashKey }: Runtime): Buffer {
  return Buffer.concat([hashKey, Buffer.from(PREFIX)]);
}

export function isJobToken(secret: string): boolean {
  return secret.startsWith(PREFIX);
}

export function sealJobToken(runtime: Runtime, pass: JobPass): string {
  return PREFIX + seal(Buffer.from(JSON.stringify(pass)), keyOf(runtime));
}

/** Undefined once it has expired, or its repository is no longer trusted. */
export async function openJobToken(
  runtime: Runtime,
  secret: string,
): Promise<{ pass: JobPass; trust: TrustedRepository } | undefined> {
  const opened = unseal(secret.slice(PREFIX.length), keyOf(runtime));
  const pass: JobPass | undefined = opened && JSON.parse(opened.toString());
  if (!pass || pass.expiresAt <= Date.now()) return undefined;
  const [trust] = await runtime.db.select().from(trustedRepositories).where(eq(trustedRepositories.id, pass.trustId));
  return trust && { pass, trust };
}

export function actorOfJob({ id, pattern, scopes, applyRef }: TrustedRepository, job: CiJob): Actor {
  const withheld = applyRef !== null && scopes.includes("plan:apply") && (job.ref !== applyRef || job.cause !== "ref");
  const name = `CI of ${repositoryName(job.repository)}`;
  return {
    kind: "token",
    id,
    name,
    displayName: name,
    role: null,
    grants: [{ pattern, role: "operator" }],
    scopes: scopes.filter((scope) => !(withheld && scope === "plan:apply")),
    job: { ...job, ...(withheld && { appliesOnlyFrom: applyRef }) },
  };
}

export async function actorOfJobToken(runtime: Runtime, secret: string): Promise<Actor | undefined> {
  const found = await openJobToken(runtime, secret);
  return found && actorOfJob(found.trust, found.pass.job);
}
