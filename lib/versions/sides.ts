import type { Queryable } from "@/lib/db/database";
import { differingIds } from "./manifest";
import { type Contents, loadBodies, loadContents, NO_CONTENTS, pick } from "./store";
import type { Version } from "./tables";
import type { StoredSide } from "./tasks";

/** An absent version, a delete marker and an empty object all stand for no state. */
export interface VersionPair {
  before: Version | undefined;
  after: Version | undefined;
}

/** Reads, for each pair of one app's versions, only the instances that differ. */
export async function loadSides(
  db: Queryable,
  appId: string,
  pairs: VersionPair[],
): Promise<Record<keyof VersionPair, StoredSide>[]> {
  const involved = pairs.flatMap(({ before, after }) => [before?.id ?? [], after?.id ?? []].flat());
  const found = await loadContents(db, involved);
  const contentsOf = (version?: Version): Contents =>
    (version?.status === "indexed" ? pick(found, [version.id])[0] : undefined) ?? NO_CONTENTS;
  const needed = pairs.map((pair) => ({
    pair,
    ids: differingIds(contentsOf(pair.before).ids, contentsOf(pair.after).ids),
  }));
  const bodies = await loadBodies(db, appId, [...new Set(needed.flatMap(({ ids }) => [...ids.before, ...ids.after]))]);
  const side = (version: Version | undefined, ids: string[]): StoredSide => {
    const { outputs, checks } = contentsOf(version);
    if (version?.status !== "indexed") return { bodies: [], outputs, checks };
    const { serial, lineage, terraformVersion, encrypted, format } = version;
    return {
      bodies: pick(bodies, ids),
      outputs,
      checks,
      serial,
      lineage,
      terraformVersion,
      encrypted,
      format: format ?? undefined,
    };
  };
  return needed.map(({ pair, ids }) => ({ before: side(pair.before, ids.before), after: side(pair.after, ids.after) }));
}
