/** What looks wrong between apps. Only the apps that the reader can see count. */
import { sql } from "drizzle-orm";
import { groupBy } from "@/lib/core/lists/group-by";
import { plural } from "@/lib/core/text/words";
import { cached } from "@/lib/platform/runtime/cache";
import { derivedId } from "@/lib/platform/runtime/ids";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { AppRef } from "@/lib/state/apps/app-ref";
import type { Found } from "./anomaly-model";
import { searchFilter, searchPath, withParams } from "./links";

export interface HeldState {
  app: AppRef;
  lineage: string | null;
  resources: number | null;
}

type Overlap = { appIds: string; objects: number; mark: string; addresses: string[] };

function idsOf(apps: readonly AppRef[]): string[] {
  return apps.map(({ id }) => id).sort();
}

function sharedLineages(states: readonly HeldState[]): Found[] {
  const groups = groupBy(states, ({ lineage, resources }) => (lineage && resources ? lineage : undefined));
  return [...groups].flatMap(([lineage, members]): Found[] => {
    if (members.length < 2) return [];
    const apps = members.map(({ app }) => app);
    return [
      {
        id: derivedId("shared-lineage", lineage, ...idsOf(apps)),
        kind: "shared-lineage",
        severity: "high",
        detail: `Each has lineage ${lineage}, so they began as one state. An apply in one can change what another made.`,
        apps,
        href: withParams("/estate/compare", { a: apps[0]?.id, b: apps[1]?.id }),
        at: null,
      },
    ];
  });
}

/** For each set of apps that have objects in common: how many, and the address of one of them in each app. */
function findOverlaps(runtime: Runtime, generation: string): Promise<Overlap[]> {
  return cached(runtime, `overlaps ${generation}`, async () => {
    const found = await runtime.db.execute<Overlap>(sql`
      with doubled as (
        select object, string_agg(distinct app_id, ' ' order by app_id) as app_ids from estate_resources
        where object in (
          select object from estate_resources where object is not null group by object having count(*) > 1)
        group by object having count(distinct app_id) > 1),
      sets as (
        select app_ids, count(*)::int as objects, min(object) as sample, md5(string_agg(object, '' order by object)) as mark
        from doubled group by app_ids)
      select app_ids as "appIds", objects, mark, array(
        select min(address) from estate_resources where object = sample group by app_id order by app_id) as addresses
      from sets order by app_ids`);
    return { value: found.rows, size: JSON.stringify(found.rows).length };
  });
}

async function sharedObjects(runtime: Runtime, states: readonly HeldState[], generation: string): Promise<Found[]> {
  const byId = new Map(states.map((state) => [state.app.id, state]));
  const seen = (await findOverlaps(runtime, generation)).flatMap((overlap) => {
    const members = overlap.appIds.split(" ").flatMap((id, index) => {
      const state = byId.get(id);
      return state ? [{ ...state, address: overlap.addresses[index] ?? "" }] : [];
    });
    const [first] = members;
    // Copies of one state have all their objects in common, and are reported as sharing a lineage.
    const copies = members.every(({ lineage }) => lineage !== null && lineage === first?.lineage);
    return first && members.length > 1 && !copies ? [{ ...overlap, first, apps: members.map(({ app }) => app) }] : [];
  });
  return [...groupBy(seen, ({ apps }) => idsOf(apps).join(" ")).values()].flatMap((group): Found[] => {
    if (!group[0]) return [];
    const { apps, first } = group[0];
    const others = group.reduce((sum, { objects }) => sum + objects, 0) - 1;
    const more = others > 0 ? `, and ${plural(others, "more object")}` : "";
    return [
      {
        id: derivedId("shared-object", ...idsOf(apps), ...group.map(({ mark }) => mark)),
        kind: "shared-object",
        severity: "high",
        detail: `Each manages the object at ${first.address} in ${first.app.name}${more}. A destroy in one breaks the rest.`,
        apps,
        href: searchPath(["is:shared", ...apps.slice(0, 10).map(({ id }) => searchFilter("app", id))].join(" ")),
        at: null,
      },
    ];
  });
}

export async function anomaliesBetween(
  runtime: Runtime,
  states: readonly HeldState[],
  generation: string,
): Promise<Found[]> {
  return [...sharedLineages(states), ...(await sharedObjects(runtime, states, generation))];
}
