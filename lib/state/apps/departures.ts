/** Which managed resources a write took out of a state. Addresses only, and a bounded number of them. */
import { type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { firstInWords } from "@/lib/core/text/words";
import type { Queryable } from "@/lib/platform/db/database";

export interface Departures {
  count: number;
  /** The first few, in order. */
  addresses: string[];
}

const NAMED = 10;
const LONGEST_ADDRESS = 200;

function firstOf(found: SQL): SQL<Departures> {
  return sql`(with found as materialized (${found})
    select json_build_object('count', (select count(*) from found), 'addresses', array(
      select case when length(address) > ${LONGEST_ADDRESS} then left(address, ${LONGEST_ADDRESS}) || '…' else address end
      from found order by address collate "C" limit ${NAMED})))`;
}

/** `versionIds` is an array. What moved or was replaced is still there. */
export function departuresIn(versionIds: SQLWrapper): SQL<Departures> {
  return firstOf(sql`
    select distinct change.address from version_changes as change
    where change.version_id = any(${versionIds}) and change.action = 'delete'
      and (select mode from instances where app_id = change.app_id and id = change.before_id) = 'managed'`);
}

/** A query for the address of each managed resource of a version. It reads the manifest as `unpackDigests` does. */
export function managedIn(appId: SQLWrapper, versionId: SQLWrapper): SQL {
  return sql`
    select held.address
    from version_contents as contents,
      regexp_matches(translate(encode(contents.manifest, 'base64'), E'+/\\n', '-_'), '.{16}', 'g') as digest,
      lateral (select address from instances
        where app_id = ${appId} and id = digest[1] and mode = 'managed' limit 1) as held
    where contents.version_id = ${versionId}`;
}

export async function readDepartures(db: Queryable, which: SQL<Departures>): Promise<Departures> {
  const { rows } = await db.execute<{ found: Departures }>(sql`select ${which} as found`);
  return rows[0]?.found ?? { count: 0, addresses: [] };
}

/** What one version held and another does not. With no other, that is all it held. */
export function missingFrom(appId: string, heldId: string, lackingId: string | null): SQL<Departures> {
  const of = (versionId: string | null): SQL => managedIn(sql`${appId}`, sql`${versionId}`);
  return firstOf(sql`${of(heldId)} except ${of(lackingId)}`);
}

export function departuresInWords({ count, addresses }: Departures, limit = 5): string {
  return firstInWords(addresses.slice(0, limit), count);
}
