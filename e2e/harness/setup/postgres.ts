import { startPostgres } from "../postgres";
import { hasTools } from "../tools";

export default async function setup(): Promise<(() => Promise<void>) | undefined> {
  if (process.env.TEST_POSTGRES !== undefined || !hasTools("postgres")) return undefined;
  const { url, stop } = await startPostgres();
  process.env.TEST_POSTGRES = url;
  return stop;
}
