// `node scripts/release-sample.mjs CHECKOUT` has a built release write fixtures/releases/<its commit>/.
// It needs PostgreSQL's programs, pg_dump among them.
import { join, resolve } from "node:path";
import { createVitest } from "vitest/node";
import { root } from "./dependencies.mjs";

const [checkout] = process.argv.slice(2);
if (!checkout) {
  console.error("Give the folder of a release's checkout, in which `npm run build` has run.");
  process.exit(2);
}

// The harness is TypeScript, which Node 20 does not load by itself.
const loader = await createVitest("test", { root, config: false, watch: false, alias: { "@": root } });
try {
  const { recordSample } = await loader.import(join(root, "e2e/harness/releases/record.ts"));
  console.log(`Wrote ${await recordSample(resolve(checkout))}`);
} finally {
  await loader.close();
}
