import { test } from "vitest";
import { testDatabase } from "./installation";

/** For a test that needs PostgreSQL, or is slow and no different on the embedded database. */
export const onPostgres = test.runIf(testDatabase === "postgres");
