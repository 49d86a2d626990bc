/** An app's drift is measured against what is merged, so a branch's plan must not replace it. */
import { eq } from "drizzle-orm";
import { trustedRepositories } from "@/lib/access/auth/tables";
import { pullRequestNumber } from "@/lib/core/repository/pull-request";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import type { CheckMeta } from "./json";

const USUAL_BRANCHES = ["refs/heads/main", "refs/heads/master"];

function refuse(why: string): never {
  throw new ServiceError("forbidden", why, "not-mainline");
}

/** A job that has signed in is held to what its CI service signed, and anything else to its own word. */
export async function requireMainline({ runtime, actor }: Context, { ref, pullRequest }: CheckMeta): Promise<void> {
  const { job } = actor;
  if (job?.cause === "proposal" || pullRequest || (ref && pullRequestNumber(ref) !== null))
    refuse("A pull request's plan is no drift check. Use `plan submit` here, and `drift submit` in a scheduled job.");
  if (!job || job.scheduled) return;
  const [trust] = await runtime.db.select().from(trustedRepositories).where(eq(trustedRepositories.id, actor.id));
  const allowed = trust?.applyRef ? [trust.applyRef] : USUAL_BRANCHES;
  if (job.cause !== "ref" || !allowed.includes(job.ref))
    refuse(
      `This repository's jobs may record drift only on a schedule, or in a run for a push or a manual start on ${allowed.join(" or ")}.`,
    );
}
