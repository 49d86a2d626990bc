import { visible } from "@/lib/core/report/lines";
import { listed } from "@/lib/core/text/words";

const SWITCHES = [
  "auto-approve",
  "compact-warnings",
  "concise",
  "consolidate-errors",
  "consolidate-warnings",
  "input",
  "json",
  "lock",
  "no-color",
  "show-sensitive",
];
/** With a saved plan, the tools take variables only if they are ephemeral or equal to the planned ones. */
const WITH_VALUE = ["deprecation", "lock-timeout", "parallelism", "var", "var-file"];

/**
 * Lets through only options that leave the plan as it is. One that lacks its value would take the plan file's name for
 * it, and the tool would plan afresh; `-help` would end with status 0 and nothing applied. Gives them with
 * each value joined to its name, since Terragrunt reorders arguments.
 */
export function checkApplyOptions(options: readonly string[]): string[] {
  const left = [...options];
  const checked: string[] = [];
  for (let option = left.shift(); option !== undefined; option = left.shift()) {
    const [, name = "", joined] = /^--?([a-z-]+)(?:=(.*))?$/s.exec(option) ?? [];
    if (SWITCHES.includes(name)) {
      checked.push(option);
      continue;
    }
    if (!WITH_VALUE.includes(name)) {
      const allowed = [...SWITCHES, ...WITH_VALUE].map((known) => `-${known}`).sort();
      const what = name ? `-${name}` : `"${visible(option)}"`;
      throw new Error(`${what} cannot be passed to an approved apply. It takes ${listed(allowed, allowed.length)}.`);
    }
    const value = joined ?? left.shift();
    if (!value || value.startsWith("-")) throw new Error(`-${name} needs a value, as in -${name}=VALUE.`);
    checked.push(`-${name}=${value}`);
  }
  return checked;
}
