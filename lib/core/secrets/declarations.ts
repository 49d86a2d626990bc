/** Secrets given to a telling name without `=` or `: `, as Dockerfiles, function calls and shell defaults do. */
import { isSecretByName, namingOf } from "./names";
import type { Span } from "./spans";

/** Each captures a name, then a value that ends the match. Its hint is a quicker test that every match passes. */
const FORMS: [hint: RegExp, pattern: RegExp][] = [
  [/ENV |setx |configure set /, /\b(?:ENV|setx(?: \/[Mm])?|configure set) ([\w.-]{2,100}) +["']?([^\s"'=]{1,2048})/g],
  [/\(\s?["']/, /\(\s?["']([\w.-]{2,100})["'], ?["']([^"'\n]{1,2048})(?=["']\s?[,)])/g],
  [/\$\{/, /\$\{([\w.-]{2,100}):[-=]?([^\s{}?+][^\s{}]{0,2048})(?=\})/g],
  [/pass/i, /^[ \t]{0,80}([\w.-]{0,100}pass(?:word|wd)):([^\s"']{1,2048})$/gim],
  [/--/, /(?<![\w-])(--(?!no-)[\w-]{2,60})(?:["'], {0,80}["']|["']?\r?\n {0,80}- ["']?)([^\s"'-][^\s"']{0,2048})/g],
  [/:\r?\n/, /(?<![\w.-])([\w.-]{2,100}):\r?\n {1,80}["']?([^\s"':#[{-][^\s"':]{0,2048})(?=["']?\r?(?:\n|$))/g],
];

export function findDeclarations(text: string, spans: Span[]): void {
  for (const [hint, pattern] of FORMS) {
    if (!hint.test(text)) continue;
    for (const { index, 0: match, 1: name = "", 2: value = "" } of text.matchAll(pattern)) {
      const naming = namingOf(name);
      // What follows `--secret` or `"token",` is as often the name of something.
      if (!isSecretByName(naming === "secret" ? "likely" : naming, value)) continue;
      const end = index + match.length;
      spans.push({ start: end - value.length, end, reason: "name" });
    }
  }
}
