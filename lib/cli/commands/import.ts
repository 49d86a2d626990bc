import { systemContext } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { readSettings, type Settings } from "@/lib/platform/settings/settings";
import { type DirectoryOptions, type Importer, importDirectory } from "@/lib/writes/import/directory";
import { type ImportResult, packApp } from "@/lib/writes/import/model";
import { createClient } from "../support/client";
import { appText, summaryText } from "../support/import-text";

const UPLOAD_TIMEOUT_MS = 15 * 60_000;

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

function directly(quiet: boolean): Connection {
  const settings = readSettings(process.env);
  let opening: Promise<Runtime> | undefined;
  return {
    async importer(options, app) {
      // Opened at the first app, so that a mistyped folder creates no data folder.
      opening ??= openOwnRuntime(settings, quiet);
      const context = systemContext(await opening, "statehouse import");
      return (await import("@/lib/writes/import/service")).importApp(context, options, async () => app, "local");
    },
    close: async () => (await opening?.catch(() => undefined))?.close(),
  };
}

/** Exits with 1 if any state was not imported. */
export async function runImport(directory: string, options: DirectoryOptions & { json?: boolean }): Promise<number> {
  // A token alone must not quietly import into a new embedded store, so the client then asks for the address.
  const connection = process.env.STATEHOUSE_TOKEN?.trim() ? throughServer() : directly(options.json === true);
  try {
    const report = await importDirectory(directory, options, connection.importer, (app) => {
      if (!options.json) process.stdout.write(appText(app));
    });
    process.stdout.write(options.json ? `${JSON.stringify(report, null, 2)}\n` : summaryText(report));
    return report.apps.some(({ status }) => status === "failed") || report.skipped.some(({ fault }) => fault) ? 1 : 0;
  } finally {
    await connection.close();
  }
}
