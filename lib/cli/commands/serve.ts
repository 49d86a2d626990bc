import { setupLink } from "@/lib/admin/people/setup";
import { openRuntime } from "@/lib/server/start/open";
import { serve } from "@/lib/server/start/serve";
import { readCheckedSettings } from "../support/settings";

export async function runServe(): Promise<void> {
  const runtime = await openRuntime(readCheckedSettings(process.env));
  await serve(runtime);
  runtime.log.info(
    { sources: runtime.sources.map(({ id }) => id) },
    `Statehouse is running at ${runtime.settings.url}`,
  );
  const link = await setupLink(runtime);
  if (link)
    process.stdout.write(`\nNo admin exists yet. Open this link to create one; it works once:\n\n  ${link}\n\n`);
}
