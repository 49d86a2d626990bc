import { createHash } from "node:crypto";
import { appendFileSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { root } from "./dependencies.mjs";
import { noticesOf } from "./notices.mjs";
import { maskingDigest } from "./source-digest.mjs";

const threads = { worker: "lib/server/worker/main.ts", "embedded-database": "lib/platform/db/embedded-worker.ts" };

/** As an entry it gets a chunk of its own. That one is all ASCII, which Node loads in half the time. */
const tables = { providers: "lib/core/providers/shipped.ts" };

/** What runs outside Next.js. Chunks lie beside the entries, so that all of them find the same files. */
export function bundleOptions(outdir, entryPoints = { statehouse: "lib/cli/main.ts", ...threads, ...tables }) {
  return {
    absWorkingDir: root,
    entryPoints,
    outdir,
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20.19",
    chunkNames: "chunk-[hash]",
    external: ["@electric-sql/pglite", "piscina", "pg-native"],
    // Bundled CommonJS packages still call require for Node's own modules.
    banner: {
      js: 'import { createRequire as __require_ } from "node:module"; const require = __require_(import.meta.url);',
    },
    logLevel: "warning",
  };
}

const CLIENT = "statehouse.mjs";
const CLIENT_LIMIT = 2_000_000;

/** The one file that runners download, with its checksum as `sha256sum -c` reads it. */
export async function bundleClient(dist) {
  const outfile = join(dist, "client", CLIENT);
  const options = bundleOptions(undefined, ["lib/cli/client-main.ts"]);
  const oneFile = { outfile, splitting: false, external: [], minify: true, keepNames: true, metafile: true };
  const { metafile } = await build({ ...options, ...oneFile });
  // It is downloaded alone, so it carries its own notices.
  const folders = Object.keys(metafile.inputs).flatMap(
    (path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
  );
  appendFileSync(outfile, noticesOf(folders).replace(/^/gm, "// "));
  const bytes = readFileSync(outfile);
  if (bytes.length >= CLIENT_LIMIT)
    throw new Error(
      `The client is ${bytes.length} bytes, over its limit of 2 MB. See what server code it now imports.`,
    );
  writeFileSync(`${outfile}.sha256`, `${createHash("sha256").update(bytes).digest("hex")}  ${CLIENT}\n`);
}

/** What a runtime reads beside its code. */
export function copyRuntimeFiles(outdir) {
  writeFileSync(join(outdir, "masking-digest"), maskingDigest());
  cpSync(join(root, "lib/platform/db/migrations"), join(outdir, "migrations"), { recursive: true });
}

/** Enough for a runtime without the command or the web app. */
export async function bundleThreads(outdir) {
  await build(bundleOptions(outdir, threads));
  copyRuntimeFiles(outdir);
}

export function copyDemoSamples(outdir) {
  for (const name of ["estate", "demo"]) {
    cpSync(join(root, "fixtures", name), join(outdir, "samples", name), {
      recursive: true,
      filter: (path) => !/\.(txt|sh|md|tfvars)$/.test(path),
    });
  }
}
