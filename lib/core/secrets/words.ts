/** Secrets too short or plain to look for everywhere. They are followed only as words of their own. */
import { isPlaceholder, MIN_SPREAD_LENGTH } from "./values";

export const SHORTEST_WORD = 5;
const LONGEST_WORD = 128;

/** What scripts are full of. As a password it protects nothing, and masking it would point at it. */
const COMMON = new Set(
  `access account active admin administrator allow alpine amazon apache apply app archive backend backup basic bucket
  build cache centos changeit changeme client cloud cluster common config consul container create custom daily database
  debian debug default delete deploy develop development disable docker domain dummy elastic empty enable environment error
  example export external false files first frontend global grafana group guest health hello hidden https image index
  install internal jenkins kafka latest linux local localhost login macos manager master masteruser maven mongo mongodb
  monitor mysql network nginx nobody nodes notset oracle owner passwd password pending placeholder postgres postgresql
  premium preview primary private production public python rabbitmq readonly redacted redis region release remote replica
  sample sandbox secondary secret secrets secure sensitive server service shared source sqladmin stable stage staging
  standard start static status storage string super system table terraform testing token tomcat ubuntu unknown unset unused
  update users username value vault version warning windows worker`.split(/\s+/),
);

const RUNS = /[^\s"'`=,;\\]+/g;
const PARTS = /[^:@<>()[\]{}|&]+/g;
const PART_BREAK = /[:@<>()[\]{}|&]/;
/** What prose and Markdown put around a word. A password may have some of its own, so they come off one by one. */
const OPENERS = "*_~“‘«([{<";
const CLOSERS = "*_~”’»)]}>.?!:…";
const MOST_SIGNS = 4;
const ELEMENT_TEXT = /(?<=>)[^<>]+(?=<)/g;
const ONE_RUN = new RegExp(`^${RUNS.source}$`);

/** Mixes letters with digits or signs, so that even a whole value that equals it is no coincidence. */
export function isDistinctive(word: string): boolean {
  return (
    /[a-z]/i.test(word) && /[\d!@#$%^&*+?~]/.test(word) && !/^(?:[a-z]+[-_.]?\d[\d.]{0,3}|[a-z]\d\w*\.\w+)$/.test(word)
  );
}

/** For a secret that cannot spread. Addresses, hosts, regions and the like are left out, since they have a dot or dash. */
export function canBeWord(text: string): boolean {
  if (text.length < SHORTEST_WORD || !ONE_RUN.test(text) || isPlaceholder(text)) return false;
  if (COMMON.has(text.toLowerCase())) return false;
  return /^(?:[a-z]+\d*|\d{6,})$/i.test(text) || (text.length < 8 && isDistinctive(text));
}

/** Such as `my-pass`. Only a mark on a password tells it from a name. */
export function isShortPair(text: string): boolean {
  return text.length >= SHORTEST_WORD && text.length < MIN_SPREAD_LENGTH && /^[a-z]+[-_.][a-z\d]+$/i.test(text);
}

/** `user:word@host` has the word, and a path, a host name or an ARN does not. */
export function wordsIn(text: string): { word: string; start: number }[] {
  const words: { word: string; start: number }[] = [];
  const add = (word: string, start: number): void => {
    if (word.length >= SHORTEST_WORD && word.length <= LONGEST_WORD) words.push({ word, start });
  };
  for (const { 0: found, index } of text.matchAll(RUNS)) {
    if (found.length < SHORTEST_WORD || found.startsWith("arn:")) continue;
    for (let start = 0; start <= MOST_SIGNS; start++) {
      for (let end = found.length; end >= found.length - MOST_SIGNS; end--) {
        add(found.slice(start, end), index + start);
        if (!CLOSERS.includes(found.charAt(end - 1))) break;
      }
      if (!OPENERS.includes(found.charAt(start))) break;
    }
    if (!PART_BREAK.test(found)) continue;
    const [user, host] = [found.indexOf(":", found.indexOf("://") + 2), found.lastIndexOf("@")];
    if (user >= 0 && user < host) add(found.slice(user + 1, host), index + user + 1);
    // A query's value runs up to the next name.
    if (found.includes("&")) add(found.slice(0, found.lastIndexOf("&")), index);
    if (user >= 0) add(found.slice(user + 1), index + user + 1);
    for (const part of [...found.matchAll(PARTS), ...found.matchAll(ELEMENT_TEXT)]) add(part[0], index + part.index);
  }
  return words;
}
