import { expect, test } from "vitest";
import { fatalCause } from "./fatal-line";

const PREFIX = "2026-01-01 10:00:00.000 GMT [42] ";

test("only PostgreSQL's own fatal lines stop the embedded database, never text that it quotes", () => {
  expect(fatalCause(`${PREFIX}PANIC:  could not write to log file`)).toBe("could not write to log file");
  expect(fatalCause("FATAL:  could not write lock file")).toBe("could not write lock file");
  expect(fatalCause(`${PREFIX}DETAIL:  Key (name)=(PANIC:  x) already exists.`)).toBeUndefined();
  expect(fatalCause(`\t${PREFIX}PANIC:  the second line of a value`)).toBeUndefined();
});
