/** The changes of one object, followed through its moves. */
import { and, desc, eq, lte, or, sql } from "drizzle-orm";
import type { Queryable } from "@/lib/platform/db/database";
import { versionChanges, versions } from "@/lib/state/apps/tables";

export type Step = typeof versionChanges.$inferSelect & { position: number };

export interface ObjectName {
  address: string;
  deposed: string | null;
}

export function parseObjectKey(key: string): ObjectName {
  const [, address = key, deposed = null] = /^(.*) \(deposed ([^()]+)\)$/s.exec(key) ?? [];
  return { address, deposed };
}

/**
 * Newest first: whatever happened at an address, and the moves away from it. Where one version holds both, the object
 * that came is newer than the one that left.
 */
async function stepsAt(db: Queryable, appId: string, { address, deposed }: ObjectName, upTo: number): Promise<Step[]> {
  const change = versionChanges;
  const rows = await db
    .select({ change, position: versions.position })
    .from(change)
    .innerJoin(versions, eq(versions.id, change.versionId))
    .where(
      and(
        eq(change.appId, appId),
        or(
          sql`md5(${change.address}) = md5(${address})`,
          sql`(${change.previousAddress} is not null and md5(${change.previousAddress}) = md5(${address}))`,
        ),
        sql`${change.deposed} is not distinct from ${deposed}`,
        lte(versions.position, upTo),
      ),
    )
    .orderBy(desc(versions.position), sql`${change.address} <> ${address} or ${change.action} = 'delete'`);
  return rows.map(({ change, position }) => ({ ...change, position }));
}

/** If the object has left the address, gives the last of its steps, wherever it went. */
async function followForward(
  db: Queryable,
  appId: string,
  name: ObjectName,
  upTo: number,
  [last]: Step[],
): Promise<Step | undefined> {
  let { address } = name;
  while (last && last.address !== address) {
    const arrival = last;
    address = arrival.address;
    const later = (await stepsAt(db, appId, { ...name, address }, upTo)).filter(
      (step) => step.position > arrival.position,
    );
    // It may have moved on, and another object may have taken its place since.
    last = later.findLast((step) => step.address !== address || step.action === "delete") ?? later[0] ?? arrival;
  }
  return last;
}

/** Newest first. An address that was destroyed and made again keeps its earlier history. */
export async function stepsOf(db: Queryable, appId: string, name: ObjectName, upTo: number): Promise<Step[]> {
  const steps: Step[] = [];
  const here = await stepsAt(db, appId, name, upTo);
  const last = await followForward(db, appId, name, upTo, here);
  let from = last && { address: last.address, position: last.position };
  while (from) {
    const { address, position } = from;
    from = undefined;
    const found =
      address === name.address
        ? here.filter((step) => step.position <= position)
        : await stepsAt(db, appId, { ...name, address }, position);
    // Another object may have come to the address in the version that removed this one.
    const start = steps.length === 0 ? found.findIndex(({ action }) => action === last?.action) : 0;
    for (const step of found.slice(start)) {
      // What moved away from here earlier is another object.
      if (step.address !== address) break;
      steps.push(step);
      if (!step.previousAddress) continue;
      from = { address: step.previousAddress, position: step.position - 1 };
      break;
    }
  }
  return steps;
}
