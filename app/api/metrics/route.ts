import { renderMetrics } from "@/lib/admin/operations/metrics";
import { route } from "@/lib/server/routes/route";

const headers = { "content-type": "text/plain; version=0.0.4; charset=utf-8", "cache-control": "no-store" };

export const GET = route(
  { summary: "Metrics for Prometheus", file: ["text/plain"] },
  async ({ context }) => new Response(await renderMetrics(context), { headers }),
);
