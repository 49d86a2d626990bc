import { rmSync } from "node:fs";
import { quietEnv, tempDir } from "../tools";

/** Gives every test of the run the quiet environment, and one folder for its temporary files. */
export default function setup(): (() => void) | undefined {
  if (process.env.TEST_TEMP_ROOT !== undefined) return undefined;
  const quiet = quietEnv();
  for (const name of Object.keys(process.env)) if (!(name in quiet)) delete process.env[name];
  const folder = tempDir("run");
  Object.assign(process.env, quiet, { TEST_TEMP_ROOT: folder });
  return () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
}
