import { AsyncLocalStorage } from "node:async_hooks";
import pino, { type Logger } from "pino";

/** Gives the fields that every line logged during a request carries. */
export const requestFields = new AsyncLocalStorage<() => object>();

/** Libraries quote what they choke on: a URL, a piece of JSON, a value bound for a column. */
export function withoutValues(message: string): string {
  return message
    .replace(/\?[^\s=?]*=\S*/g, "?…")
    .replace(/Unexpected token .* is not valid JSON|".*" is not valid JSON/s, "Some text is not valid JSON")
    .replace(/(invalid input [^:"]*|malformed [^:"]*): ".*"/s, "$1")
    .replace(/value ".*" is out of range/s, "a value is out of range")
    .replace(/(Received (type \w+|an instance of \w+)?).*/s, "$1")
    .replace(/\nparams: .*/s, "");
}

/** One line of JSON for each event, on standard output. */
export function createLog(level: string): Logger {
  // A full disk under the log must not end the process.
  const output = pino.destination({ sync: true, maxLength: 4_000_000 }).on("error", () => {});
  return pino(
    {
      level,
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      mixin: () => requestFields.getStore()?.() ?? {},
      hooks: {
        logMethod(parts, write, severity) {
          const failure = severity >= (pino.levels.values.warn ?? 0);
          const clean = parts.map((part) => (failure && typeof part === "string" ? withoutValues(part) : part));
          write.apply(this, clean as typeof parts);
        },
      },
    },
    output,
  );
}
