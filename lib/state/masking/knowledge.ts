/** What is known of secrets between files. */
import { among, inBatches } from "@/lib/platform/db/columns";
import type { Queryable } from "@/lib/platform/db/database";
import { type Runtime, shared } from "@/lib/platform/runtime/runtime";
import { knownSecrets, maskPaths } from "./tables";

declare module "@/lib/platform/runtime/runtime" {
  interface Memory {
    secretsToFollow: Map<string, Set<string>>;
    releasedSecrets: Set<string>;
  }
}

/** Writers share it and the search for new secrets passes through it, so each value is seen by one or the other. */
export const KNOWLEDGE_LOCK = 7_003;

/** Raw secrets that an app's next scrub follows into substrings. A restart loses them; their digests stay. */
export function secretsToFollow(runtime: Runtime): Map<string, Set<string>> {
  return shared(runtime, "secretsToFollow", () => new Map());
}

/** Digests of what the previous rules took for secrets. A restart loses them, and their copies then stay masked. */
export function releasedSecrets(runtime: Runtime): Set<string> {
  return shared(runtime, "releasedSecrets", () => new Set());
}

export async function knownAmong(db: Queryable, digests: readonly string[]): Promise<string[]> {
  const known: string[] = [];
  for (const batch of inBatches(digests, 20_000)) {
    const rows = await db
      .selectDistinct({ digest: knownSecrets.digest })
      .from(knownSecrets)
      .where(among(knownSecrets.digest, batch));
    for (const { digest } of rows) known.push(digest);
  }
  return known;
}

/** By app. */
export async function markedPathsOf(db: Queryable, appIds: string[]): Promise<Map<string, string[]>> {
  const rows = await db.select().from(maskPaths).where(among(maskPaths.appId, appIds));
  return new Map(rows.map(({ appId, paths }) => [appId, paths]));
}
