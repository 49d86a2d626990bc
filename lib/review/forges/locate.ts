import { asc } from "drizzle-orm";
import { type Located, locateRepository } from "@/lib/core/repository/locate";
import type { Queryable } from "@/lib/platform/db/database";
import { type Forge, forges, type Publication } from "./tables";

export type ForgeRepository = Located<Pick<Forge, "id" | "kind" | "url">>;

export function allForges(db: Queryable): Promise<Forge[]> {
  return db.select().from(forges).orderBy(asc(forges.createdAt), asc(forges.id));
}

/** The one connection that a repository belongs to, with the repository's web address. It holds no token. */
export async function forgeFor(db: Queryable, repository: string): Promise<ForgeRepository | null> {
  const connections = await db.select({ id: forges.id, kind: forges.kind, url: forges.url }).from(forges);
  return locateRepository(connections, repository);
}

export function locatePublication(
  connections: Forge[],
  { repository, address }: Pick<Publication, "repository" | "address">,
): Located<Forge> | null {
  return locateRepository(connections, repository) ?? (address ? locateRepository(connections, address) : null);
}
