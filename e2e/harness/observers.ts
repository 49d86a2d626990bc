/** What tests of operations look at from outside a server. */
import pg from "pg";
import type { Statehouse } from "./statehouse";

export async function query(databaseUrl: string, statement: string) {
  const client = new pg.Client({ connectionString: databaseUrl });
  await client.connect();
  return (await client.query(statement).finally(() => client.end())).rows;
}

/** Every item of a list, page after page. */
export async function listAll(house: Statehouse, path: string) {
  const items = [];
  for (let cursor: string | null = ""; cursor !== null; ) {
    const page = await house.api(`${path}?limit=1000${cursor && `&cursor=${cursor}`}`);
    items.push(...page.items);
    cursor = page.next ?? null;
  }
  return items;
}

/** Throws if a line that the server printed, the first admin's link aside, is not JSON. */
export function logOf(house: Statehouse): Record<string, unknown>[] {
  const lines = house.process.output().split("\n").slice(0, -1);
  return lines.filter((line) => !/^$|^No admin|^ {2}http/.test(line)).map((line) => JSON.parse(line));
}
