/** Logs and the like come in thousands under one pattern of name. A sample says that the rest are no states either. */

/** Of keys that differ only in their numbers and ids. */
const SAMPLE_OF_PATTERN = 100;
/** Of keys that share only a top folder and a file type. */
const SAMPLE_OF_TYPE = 1000;

/** A run of letters and digits that has a digit, or is too long for a word. */
const NUMBER_OR_ID = /[a-z]*\d[a-z\d]*|[a-z]{16,}/gi;
const FILE_TYPE = /\.([a-z][a-z\d]{1,5})(?:\.gz)?$/i;
const TYPE_OF_A_STATE = /^(json|gz|tf.*|.*state|enc|txt)$/i;

export function patternOf(key: string): string {
  return key.replace(NUMBER_OR_ID, "#").replace(/#[-_.:#]*#/g, "#");
}

function groupsOf(key: string): [name: string, sample: number][] {
  const type = FILE_TYPE.exec(key)?.[1];
  const pattern: [string, number] = [`pattern ${patternOf(key)}`, SAMPLE_OF_PATTERN];
  if (type === undefined || TYPE_OF_A_STATE.test(type)) return [pattern];
  return [pattern, [`type ${type} in ${key.slice(0, key.indexOf("/") + 1)}`, SAMPLE_OF_TYPE]];
}

/** How many objects of each kind of name have been looked at. */
export class Samples {
  readonly #counts = new Map<string, number>();

  /** `by` is -1 for one that has gone. */
  count(key: string, by = 1): void {
    for (const [name] of groupsOf(key)) {
      const count = (this.#counts.get(name) ?? 0) + by;
      if (count > 0) this.#counts.set(name, count);
      else this.#counts.delete(name);
    }
  }

  /** Splits new keys into those that fill a sample, and the rest. One that is named like an app is always looked at. */
  choose(keys: readonly string[], appKeys: Iterable<string>): { sample: string[]; rest: string[] } {
    const ofApps = new Set(keys.length > 0 ? Array.from(appKeys, (key) => `pattern ${patternOf(key)}`) : []);
    const chosen = new Map<string, number>();
    const [sample, rest]: [string[], string[]] = [[], []];
    for (const key of keys) {
      const groups = groupsOf(key);
      const hasRoom = groups.every(([name, size]) => (this.#counts.get(name) ?? 0) + (chosen.get(name) ?? 0) < size);
      if (hasRoom || groups.some(([name]) => ofApps.has(name))) {
        sample.push(key);
        for (const [name] of groups) chosen.set(name, (chosen.get(name) ?? 0) + 1);
      } else rest.push(key);
    }
    return { sample, rest };
  }
}
