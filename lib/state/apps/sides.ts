import type { Queryable } from "@/lib/platform/db/database";
import { differingIds } from "./manifest";
import type { Version } from "./tables";
import type { StoredSide } from "./tasks";
import { type Contents, loadBodiesAcross, loadContents, NO_CONTENTS, pick } from "./version-store";

/** An absent version, a delete marker and an empty object all stand for no state. */
export interface VersionPair {
  before: Version | undefined;
  after: Version | undefined;
}

export type Sides = Record<keyof VersionPair, StoredSide>;

/** Reads, for each pair, only the instances that differ. The two versions of a pair are of one app. */
export async function loadSidesAcross(
  db: Queryable,
  pairs: (VersionPair & { appId: string })[],
  detail?: "names",
): Promise<Sides[]> {
  const involved = pairs.flatMap(({ before, after }) => [before?.id ?? [], after?.id ?? []].flat());
  const found = await loadContents(db, involved);
  const contentsOf = (version?: Version): Contents =>
    (version?.status === "indexed" ? pick(found, [version.id])[0] : undefined) ?? NO_CONTENTS;
  const needed = pairs.map((pair) => ({
    pair,
    ids: differingIds(contentsOf(pair.before).manifest, contentsOf(pair.after).manifest),
  }));
  const wanted = new Map(
    needed.flatMap(({ pair: { appId }, ids }) =>
      [...ids.before, ...ids.after].map((id) => [appId + id, { appId, id }] as const),
    ),
  );
  const bodies = await loadBodiesAcross(db, [...wanted.values()], detail);
  const side = (version: Version | undefined, ids: string[]): StoredSide => {
    const { outputsJson, checks } = contentsOf(version);
    if (version?.status !== "indexed") return { bodies: [], outputsJson, checks };
    const { appId, serial, lineage, terraformVersion, encrypted, format } = version;
    const header = { serial, lineage, terraformVersion, encrypted, format: format ?? undefined };
    return {
      ...header,
      bodies: pick(
        bodies,
        ids.map((id) => appId + id),
      ),
      outputsJson,
      checks,
    };
  };
  return needed.map(({ pair, ids }) => ({ before: side(pair.before, ids.before), after: side(pair.after, ids.after) }));
}

export function loadSides(db: Queryable, appId: string, pairs: VersionPair[]): Promise<Sides[]> {
  return loadSidesAcross(
    db,
    pairs.map((pair) => ({ ...pair, appId })),
  );
}
