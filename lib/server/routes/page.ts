/** What server components use to reach services. */
import { headers } from "next/headers";
import { notFound, redirect } from "next/navigation";
import { cache } from "react";
import { authenticate } from "@/lib/access/auth/authenticate";
import { can } from "@/lib/core/permissions/access";
import { DATABASE_UNAVAILABLE } from "@/lib/platform/http/digests";
import { PATH_HEADER } from "@/lib/platform/http/headers";
import { explain } from "@/lib/platform/http/responses";
import { isServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { currentRuntime } from "@/lib/platform/runtime/runtime";
import type { SyncStatus } from "@/lib/state/sync/json";
import { glanceAtSync } from "@/lib/state/sync/service";

export type SearchParams = Record<string, string | string[] | undefined>;

export interface PageProps<Name extends string = never> {
  params: Promise<Record<Name, string>>;
  searchParams: Promise<SearchParams>;
}

/** Signing in is each page's first use of the database. */
function nameOutage(error: Error): never {
  throw explain(error)?.code === DATABASE_UNAVAILABLE ? Object.assign(error, { digest: DATABASE_UNAVAILABLE }) : error;
}

const signedIn = cache(async (): Promise<Context> => {
  const requestHeaders = await headers();
  const context = await authenticate(currentRuntime(), requestHeaders).catch(nameOutage);
  if (context) return context;
  const path = requestHeaders.get(PATH_HEADER)?.replace(/[?&]_rsc(=[^&]*)?$/, "") ?? "/";
  redirect(path === "/" ? "/sign-in" : `/sign-in?next=${encodeURIComponent(path)}`);
});

/** Undefined for someone who may see no app. */
export const pageSyncStatus = cache(async (): Promise<SyncStatus | undefined> => {
  const context = await signedIn();
  return can(context.actor, "view", "any") ? glanceAtSync(context) : undefined;
});

/** Whether some source could not be read when it was last tried. */
export async function pageSourceIsFailing(): Promise<boolean> {
  return (await pageSyncStatus())?.sources.some(({ problem }) => problem !== null) ?? false;
}

/** Every page calls this itself: a layout is not rendered again on navigation, so it guards nothing. */
export async function pageContext(): Promise<Context> {
  // The stamp is read before the page's data. Read after, it could cover a change that the page does not show.
  await pageSyncStatus();
  return signedIn();
}

/** Turns a service's refusal into the page for it. */
export async function orRefusalPage<T>(loading: Promise<T>): Promise<T> {
  try {
    return await loading;
  } catch (error) {
    if (isServiceError(error, "not-found") || isServiceError(error, "invalid")) notFound();
    if (isServiceError(error, "forbidden")) redirect("/not-allowed");
    throw error;
  }
}

export async function queryOf({ searchParams }: Pick<PageProps, "searchParams">): Promise<URLSearchParams> {
  const entries = Object.entries(await searchParams);
  return new URLSearchParams(
    entries.flatMap(([name, values]) => [values ?? []].flat().map((value) => [name, value.replaceAll("\0", "")])),
  );
}
