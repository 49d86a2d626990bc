/** A listing of years of history takes minutes. This lets its first keys be used before its last have arrived. */

import { groupBy } from "@/lib/core/lists/group-by";
import type { KeyLayout } from "@/lib/platform/storage/port/source";
import type { StoredVersion } from "@/lib/platform/storage/port/storage";

/** A shorter page is almost always the last, and then there is nothing to get ahead of. */
const FULL_PAGE = 1000;

/** `histories` holds every entry of those keys and of their locks. */
export type OnWholeKeys = (keys: string[], histories: Map<string, StoredVersion[]>) => Promise<void>;

/** Passes the pages on. Keys arrive in byte order, so one is whole once the listing is past its lock. */
export async function* tellingWholeKeys(
  keys: KeyLayout,
  pages: AsyncIterable<StoredVersion[]>,
  tell: OnWholeKeys,
): AsyncGenerator<StoredVersion[]> {
  let open: StoredVersion[] = [];
  for await (const page of pages) {
    yield page;
    open = open.concat(page);
    if (page.length < FULL_PAGE) continue;
    const reached = Buffer.from(page.at(-1)?.key ?? "");
    const histories = groupBy(open, ({ key }) => key);
    const whole = new Set(
      [...histories.keys()].filter((key) => Buffer.from(keys.rangeOf(key).last).compare(reached) < 0),
    );
    open = open.filter(({ key }) => !whole.has(key));
    await tell([...whole], histories);
  }
}
