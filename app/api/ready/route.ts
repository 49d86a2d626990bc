import { isReady } from "@/lib/admin/operations/readiness";
import { json } from "@/lib/platform/http/responses";
import { currentRuntime } from "@/lib/platform/runtime/runtime";

export const dynamic = "force-dynamic";

export async function GET(): Promise<Response> {
  if (await isReady(currentRuntime())) return json({ status: "ready" });
  return json({ error: { code: "database-unavailable", message: "The database is not answering." } }, 503);
}
