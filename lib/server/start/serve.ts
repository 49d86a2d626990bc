import { once } from "node:events";
import { createServer, type Server } from "node:http";
import { recordAccessSettings } from "@/lib/insight/access-history/settings";
import { publishRuntime, type Runtime } from "@/lib/platform/runtime/runtime";
import type { Settings } from "@/lib/platform/settings/settings";
import { startJobs } from "./jobs";
import { captureConsole, observeRequest } from "./observe";
import { prepareRequest } from "./prepare-request";
import { loadWebApp } from "./web-app";

/** How long requests in flight get to finish, and then how long background work does. */
const GRACE_MS = 10_000;

async function listen(server: Server, { host, port }: Settings): Promise<void> {
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const cause = code === "EADDRINUSE" ? "it is in use" : code;
    throw new Error(`Cannot listen on ${host}:${port} (${cause}). Set PORT or HOST to another.`);
  }
}

function stopOnSignal(server: Server, runtime: Runtime): void {
  let stopping = false;
  async function stop(): Promise<void> {
    if (stopping) return;
    stopping = true;
    runtime.log.info("stopping");
    const sweep = setInterval(() => server.closeIdleConnections(), 50);
    const cut = setTimeout(() => server.closeAllConnections(), runtime.settings.env.STATEHOUSE_DEV_ROOT ? 0 : GRACE_MS);
    // Whatever is cut off is safe to cut: it is done again after a restart.
    setTimeout(() => process.exit(0), runtime.settings.env.STATEHOUSE_DEV_ROOT ? 1000 : 2 * GRACE_MS);
    await once(server.close(), "close");
    clearInterval(sweep);
    clearTimeout(cut);
    await runtime.close();
    runtime.log.info("stopped");
    process.exit(0);
  }
  process.on("SIGTERM", stop).on("SIGINT", stop);
}

/** Resolves once the dashboard answers. It then runs until a signal stops it. */
export async function serve(runtime: Runtime): Promise<void> {
  const server = createServer({ keepAliveTimeout: 65_000 });
  try {
    publishRuntime(runtime);
    if (!runtime.settings.env.STATEHOUSE_DEV_ROOT) captureConsole(runtime.log);
    const handle = await loadWebApp(runtime.settings, server);
    server.on("request", (request, response) => {
      observeRequest(runtime, request, response, async () => {
        if (prepareRequest(runtime, request, response)) await handle(request, response);
      });
    });
    await recordAccessSettings(runtime);
    await startJobs(runtime);
    runtime.jobs.stir();
    await listen(server, runtime.settings);
  } catch (error) {
    await runtime.close();
    throw error;
  }
  stopOnSignal(server, runtime);
}
