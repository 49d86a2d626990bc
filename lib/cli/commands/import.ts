import { systemContext } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { readSettings, type Settings } from "@/lib/platform/settings/settings";
import { type DirectoryOptions, type Importer, importDirectory } from "@/lib/writes/import/directory";
import { type ImportResult, packApp } from "@/lib/writes/import/model";
import { createClient } from "../support/client";
import { appText, summaryText } from "../support/import-text";

const UPLOAD_TIMEOUT_MS = 15 * 60_000;

interface Options extends DirectoryOptions {
  json?: boolean;
  direct?: boolean;
}

interface Connection {
  importer: Importer;
  close(): Promise<void>;
}

function throughServer(): Connection {
  const client = createClient();
  const importer: Importer = (options, app) =>
    client.request<ImportResult>("/imports", {
      query: { ...options, dryRun: String(options.dryRun) },
      headers: { "content-type": "application/octet-stream" },
      body: packApp(app),
      timeoutMs: UPLOAD_TIMEOUT_MS,
    });
  return { importer, close: async () => {} };
}

async function openOwnRuntime(settings: Settings, quiet: boolean): Promise<Runtime> {
  const { openRuntime } = await import("@/lib/server/start/open");
  // The log would share standard output with the report.
  const runtime = await openRuntime({ ...settings, logLevel: "silent" }).catch((error: Error) => {
    const message = `${error.message} To import through a running server, set STATEHOUSE_URL and STATEHOUSE_TOKEN.`;
    throw Object.assign(new Error(message), { code: "cannot-start" });
  });
  const [first] = settings.sources;
  if (first?.kind === "folder" && !quiet) process.stdout.write(`Using the embedded store in ${first.directory}\n\n`);
  return runtime;
}

/**
 * `serve` reads STATEHOUSE_URL too. With the server's own database and buckets beside it, the states land where that
 * address shows them. Otherwise they would go to a new store here, and the printed blocks would find nothing.
 */
function assertNotMeantForServer(settings: Settings): void {
  if (!process.env.STATEHOUSE_URL?.trim()) return;
  if (process.env.DATABASE_URL?.trim() && settings.sources.every(({ kind }) => kind !== "folder")) return;
  throw new Error(
    "STATEHOUSE_URL is set but STATEHOUSE_TOKEN is not, so nothing was imported. Set a token with the scope state:write. On the server's own machine, with its settings, use --direct instead.",
  );
}

function directly({ json, direct }: Options): Connection {
  const settings = readSettings(process.env);
  if (!direct) assertNotMeantForServer(settings);
  let opening: Promise<Runtime> | undefined;
  return {
    async importer(options, app) {
      // Opened at the first app, so that a mistyped folder creates no data folder.
      opening ??= openOwnRuntime(settings, json === true);
      const context = systemContext(await opening, "statehouse import");
      return (await import("@/lib/writes/import/service")).importApp(context, options, async () => app, "local");
    },
    close: async () => (await opening?.catch(() => undefined))?.close(),
  };
}

/** Exits with 1 if any state was not imported. */
export async function runImport(path: string, options: Options): Promise<number> {
  // A token alone must not quietly import into a new embedded store, so the client then asks for the address.
  const connection = process.env.STATEHOUSE_TOKEN?.trim() && !options.direct ? throughServer() : directly(options);
  try {
    const report = await importDirectory(path, options, connection.importer, (app) => {
      if (!options.json) process.stdout.write(appText(app));
    });
    process.stdout.write(options.json ? `${JSON.stringify(report, null, 2)}\n` : summaryText(report));
    return report.apps.some(({ status }) => status === "failed") || report.skipped.some(({ fault }) => fault) ? 1 : 0;
  } finally {
    await connection.close();
  }
}
