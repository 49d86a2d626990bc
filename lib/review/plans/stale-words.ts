/** Pure, so that the browser may import it. */
import type { StaleBy } from "./stale-write";

export function whatAndWho({ what, by, verified }: StaleBy): string {
  return by === null ? what : `${what} ${verified ? "by" : "under a lock held by"} ${by}`;
}

/** For text that is read away from a page, so the time names its zone. */
export function staleByInWords(cause: StaleBy): string {
  return `${whatAndWho(cause)} on ${cause.at.slice(0, 16).replace("T", " at ")} UTC`;
}
