import { json } from "@/lib/http/responses";
import { isReady } from "@/lib/operations/readiness";
import { currentRuntime } from "@/lib/runtime/runtime";

export const dynamic = "force-dynamic";

export async function GET(): Promise<Response> {
  if (await isReady(currentRuntime())) return json({ status: "ready" });
  return json({ error: { code: "database-unavailable", message: "The database is not answering." } }, 503);
}
