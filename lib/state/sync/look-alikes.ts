/**
 * Logs and the like come in thousands under one pattern of name. Where the name itself says what they are, a sample
 * speaks for the rest. Numbers and ids alone do not say so: states are named after accounts, tenants and commits too.
 */

/** Of keys that differ only in their numbers and ids. */
const SAMPLE_OF_PATTERN = 100;
/** Of keys that share only a top folder and a file type. */
const SAMPLE_OF_TYPE = 1000;

/** A run of letters and digits that has a digit, or is too long for a word. */
const NUMBER_OR_ID = /[a-z]*\d[a-z\d]*|[a-z]{16,}/gi;
/** Listed, because the ending of `dns/example.com` or `shop.prod` is no file type. */
const OTHER_FILE_TYPE =
  /\.(log|ndjson|jsonl|csv|tsv|parquet|avro|orc|xml|ya?ml|html?|css|js|map|md|pdf|png|jpe?g|gif|svg|webp|ico|woff2?|mp[34]|zip|tar|tgz|jar|war|whl|rpm|deb|sql)(?:\.(?:gz|zst|bz2|xz))?$/i;
/** As 2026-01-02, 2026/01/02, year=2026/month=01/day=02, 20260102T0304Z, or seconds or milliseconds since 1970. */
const DAY =
  /(?<![a-z\d])(?:20\d\d[-/_.](?:month=)?[01]\d[-/_.](?:day=)?[0-3]\d|20\d\d[01]\d[0-3]\d(?:\d{6})?(?!\d)|1[5-9]\d{8}(?:\d{3})?(?![a-z\d]))/i;
/** Not `logs/s3`, nor the workspace in `logs/pr-12/state`. */
const NUMBERED_LOG = /(?:^|[-/_.]|aws)logs?\/(?:[^/]*\/)*(?:[^/]*[-_.])?(?:\d+|[a-f\d]{8,})(?![a-z\d])[^/]*$/i;

export function patternOf(key: string): string {
  return key.replace(NUMBER_OR_ID, "#").replace(/#[-_.:#]*#/g, "#");
}

interface Kind {
  /** The first is its pattern. */
  groups: [name: string, sample: number][];
  /** Its name says that it is something else. */
  mayWait: boolean;
}

function kindOf(key: string): Kind {
  const type = OTHER_FILE_TYPE.exec(key)?.[1];
  const sign = type ?? (DAY.test(key) ? "dated" : NUMBERED_LOG.test(key) ? "numbered" : undefined);
  const groups: Kind["groups"] = [[`pattern ${sign} ${patternOf(key)}`, SAMPLE_OF_PATTERN]];
  if (type) groups.push([`type ${type} in ${key.slice(0, key.indexOf("/") + 1)}`, SAMPLE_OF_TYPE]);
  return { groups, mayWait: sign !== undefined };
}

export interface Choice {
  /** The first of each kind of name. */
  sample: string[];
  /** Named like a crowd, but as an app is or might be. */
  later: string[];
  /** Those that a sample speaks for. */
  rest: string[];
}

/** How many objects of each kind of name have been looked at. */
export class Samples {
  readonly #counts = new Map<string, number>();

  /** `by` is -1 for one that has gone. */
  count(key: string, by = 1): void {
    for (const [name] of kindOf(key).groups) {
      const count = (this.#counts.get(name) ?? 0) + by;
      if (count > 0) this.#counts.set(name, count);
      else this.#counts.delete(name);
    }
  }

  choose(keys: readonly string[], appKeys: Iterable<string>): Choice {
    const ofApps = new Set(keys.length > 0 ? Array.from(appKeys, (key) => kindOf(key).groups[0]?.[0]) : []);
    const chosen = new Map<string, number>();
    const choice: Choice = { sample: [], later: [], rest: [] };
    for (const key of keys) {
      const { groups, mayWait } = kindOf(key);
      const hasRoom = groups.every(([name, size]) => (this.#counts.get(name) ?? 0) + (chosen.get(name) ?? 0) < size);
      if (hasRoom) {
        choice.sample.push(key);
        for (const [name] of groups) chosen.set(name, (chosen.get(name) ?? 0) + 1);
      } else (mayWait && !ofApps.has(groups[0]?.[0]) ? choice.rest : choice.later).push(key);
    }
    return choice;
  }
}
