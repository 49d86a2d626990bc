import { json } from "@/lib/platform/http/responses";

export const dynamic = "force-dynamic";

export function GET(): Response {
  return json({ status: "ok" });
}
