/** What the command palette offers for a few typed letters. */

import { and, desc, isNull, ne, sql } from "drizzle-orm";
import { authorizeList } from "@/lib/access/acts/authorize";
import { objectKey } from "@/lib/core/diff/model";
import { appLabel } from "@/lib/core/terraform/workspace";
import { storable } from "@/lib/platform/db/columns";
import { isServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { listPlans, planPath } from "@/lib/review/plans/service";
import { appRef } from "@/lib/state/apps/app-ref";
import { appPath } from "@/lib/state/apps/links";
import { plainLabelOfApp } from "@/lib/state/apps/namesakes";
import { visibleApps } from "@/lib/state/apps/service";
import { apps } from "@/lib/state/apps/tables";
import { appMentions } from "./conditions";
import { byRank, type Match } from "./match-schema";
import { type Hit, search } from "./service";

export interface Destination {
  label: string;
  hint: string;
  /** Why a resource is offered, if not for its address. */
  match?: Match;
  href: string;
}

export type Destinations = Record<"apps" | "plans" | "resources", Destination[]>;

const EACH = 6;
/** Fewer letters match nearly every resource. */
const LEAST_FOR_RESOURCES = 2;

async function resourcesFor(context: Context, q: string): Promise<Hit[]> {
  try {
    // Asking for more than is shown lets a match in the address come before others of its rank.
    return (await search(context, { q, limit: 40, resourcesOnly: true })).items;
  } catch (error) {
    // A filter that is only half typed.
    if (isServiceError(error, "invalid")) return [];
    throw error;
  }
}

export async function findDestinations(context: Context, typed: string): Promise<Destinations> {
  await authorizeList(context, "search results");
  const q = typed.trim();
  const words = q.split(/\s+/).slice(0, 10);
  const named = await context.runtime.db
    .select(appRef)
    .from(apps)
    .where(and(visibleApps(context), ...words.map(appMentions)))
    .orderBy(
      ne(plainLabelOfApp, storable(q)),
      isNull(apps.headStamp),
      q ? sql`length(${apps.key})` : desc(apps.updatedAt),
      apps.key,
    )
    .limit(EACH);
  const plans = await listPlans(context, { q, limit: q ? EACH : 3, view: q ? "all" : "active" });
  const hits = q.length < LEAST_FOR_RESOURCES ? [] : await resourcesFor(context, q);
  const inAddress = ({ address, rank, matches }: Hit): boolean =>
    address.includes(q) && (rank === "part" || matches.length === 0);
  return {
    apps: named.map((app) => ({ label: appLabel(app), hint: app.key, href: appPath(app.id) })),
    plans: plans.items.map(({ plan, app, standing }) => ({
      label: plan.title,
      hint: `${appLabel(app)} · ${standing.status.replace("-", " ")}`,
      href: planPath(plan.id),
    })),
    resources: hits
      .toSorted((a, b) => byRank(a, b) || Number(b.address.includes(q)) - Number(a.address.includes(q)))
      .slice(0, EACH)
      .map((hit) => ({
        label: objectKey(hit),
        hint: appLabel(hit.app),
        match: inAddress(hit) ? undefined : hit.matches[0],
        href: appPath(hit.app.id, {
          resource: objectKey(hit),
          path: inAddress(hit) ? [] : hit.matches[0]?.path,
        }),
      })),
  };
}
