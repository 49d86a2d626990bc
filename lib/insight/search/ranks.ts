/** Results come rank by rank. These conditions find what may have a rank, and `matchInstance` decides. */
import { and, or, type SQL, sql } from "drizzle-orm";
import { ipAddressesIn, OWN_NAME_ATTRIBUTES, ownNameHash, valueHash } from "@/lib/insight/estate/whole-values";
import { containing } from "./conditions";
import { type Rank, ranks } from "./match-schema";
import { rankedWords, type Term } from "./query";

/** It reads the same in JSON, and in any locale's `lower`. */
const PLAIN = /^[ !#-[\]-~]+$/;
const UNQUOTED_IN_JSON = /^(true|false|-?\d+(\.\d+)?(e[+-]?\d+)?)$/;

function isIpAddress(word: string): boolean {
  return ipAddressesIn(word)[0]?.[0] === word;
}

/** Those that a result of these terms can have, best first. */
export function possibleRanks(terms: readonly Term[]): Rank[] {
  const words = rankedWords(terms);
  if (words.length === 0) return ["part"];
  return ranks.filter((rank) => rank !== "some-whole" || words.length > 1 || words.some(isIpAddress));
}

/** Over `estate_resources`, through its index. Undefined for the last rank, which anything may have. */
export function indexedAs(rank: Rank, terms: readonly Term[]): SQL | undefined {
  if (rank === "part") return undefined;
  const hashes = rankedWords(terms).map(rank === "own" ? ownNameHash : valueHash);
  return sql`wholes ${sql.raw(rank === "whole" ? "@>" : "&&")} ${sql.param(hashes)}::int[]`;
}

/** Over `instances` as `found`: the place in `ranks` of the best that a row may have. */
export function bestRankOfBody(terms: readonly Term[]): SQL {
  const words = rankedWords(terms);
  if (words.length === 0) return sql.raw(String(ranks.indexOf("part")));
  const body = sql`lower(found.body collate "C")`;
  const holds = (json: string): SQL => sql`${body} like ${containing(json)}`;
  const ifPlain = (condition: (word: string) => SQL | undefined): (SQL | undefined)[] =>
    words.map((word) => (PLAIN.test(word) ? condition(word) : sql`true`));
  const own = ifPlain((word) => or(...["address", ...OWN_NAME_ATTRIBUTES].map((name) => holds(`"${name}":"${word}"`))));
  const whole = ifPlain((word) => holds(UNQUOTED_IN_JSON.test(word) ? word : `"${word}"`));
  const within = words.filter(isIpAddress).map((word) => sql`${body} ~ ${`${word}[^0-9]`}`);
  return sql`case when ${or(...own)} then 0 when ${and(...whole)} then 1 when ${or(...whole, ...within)} then 2 else 3 end`;
}
