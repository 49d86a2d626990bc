// Installs and builds if need be, then becomes the statehouse command, so that signals reach it directly.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { root, runOrExit } from "./dependencies.mjs";
import { isBuilt } from "./source-digest.mjs";

if (!isBuilt()) runOrExit(process.execPath, [join(root, "scripts/build.mjs")]);
await import(pathToFileURL(join(root, "dist/statehouse.js")).href);
