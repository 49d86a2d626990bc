import { asc } from "drizzle-orm";
import { type Located, locateRepository } from "@/lib/core/repository/locate";
import type { Queryable } from "@/lib/platform/db/database";
import { prepareRead, query } from "@/lib/platform/db/reads";
import { type Forge, forges, type Publication } from "./tables";

export type ForgeRepository = Located<Pick<Forge, "id" | "kind" | "url">>;

export const allForges: (db: Queryable) => Promise<Forge[]> = prepareRead([], () =>
  query.select().from(forges).orderBy(asc(forges.createdAt), asc(forges.id)),
);

const readAddresses = prepareRead([], () =>
  query.select({ id: forges.id, kind: forges.kind, url: forges.url }).from(forges),
);

/** The one connection that a repository belongs to, with the repository's web address. It holds no token. */
export async function forgeFor(db: Queryable, repository: string): Promise<ForgeRepository | null> {
  return locateRepository(await readAddresses(db), repository);
}

export function locatePublication(
  connections: Forge[],
  { repository, address }: Pick<Publication, "repository" | "address">,
): Located<Forge> | null {
  return locateRepository(connections, repository) ?? (address ? locateRepository(connections, address) : null);
}
