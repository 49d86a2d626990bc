import { existsSync, readFileSync } from "node:fs";
import type { IncomingMessage, Server, ServerResponse } from "node:http";
import { createRequire } from "node:module";
import { join } from "node:path";
import type createNext from "next";
import type { Settings } from "@/lib/platform/settings/settings";

export type RequestHandler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

/** A standalone build has no next.config.js; its own server hands over the configuration in this way. */
function useBuiltConfig(directory: string): void {
  const manifest = join(directory, ".next/required-server-files.json");
  if (!existsSync(manifest)) throw new Error("The web app is not built. Run `npm run build`.");
  Object.assign(process.env, {
    NODE_ENV: "production",
    __NEXT_PRIVATE_STANDALONE_CONFIG: JSON.stringify(JSON.parse(readFileSync(manifest, "utf8")).config),
  });
}

/** Loads Next.js: the build in `dist/web`, or the sources under `npm run dev`. */
export async function loadWebApp(settings: Settings, httpServer: Server): Promise<RequestHandler> {
  const sources = settings.env.STATEHOUSE_DEV_ROOT;
  const dir = sources ?? join(import.meta.dirname, "web");
  process.env.NEXT_TELEMETRY_DISABLED = "1";
  if (!sources) useBuiltConfig(dir);
  const next: typeof createNext = createRequire(join(dir, "package.json"))("next");
  const app = next({ dev: sources !== undefined, dir, hostname: settings.host, port: settings.port, httpServer });
  await app.prepare();
  return app.getRequestHandler();
}
