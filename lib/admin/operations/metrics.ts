/** Prometheus' text format. No label names an app, a person or a value. */
import { count, eq } from "drizzle-orm";
import { authorize } from "@/lib/access/acts/authorize";
import { among } from "@/lib/platform/db/columns";
import type { Context } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { apps, locks, versions } from "@/lib/state/apps/tables";
import { sources } from "@/lib/state/sync/tables";
import manifest from "@/package.json" with { type: "json" };
import { DURATION_BOUNDS, requestCounts } from "./request-counts";

type Sample = [value: number, labels?: Record<string, string | number>, suffix?: string];

function family(name: string, type: "gauge" | "counter" | "histogram", help: string, samples: Sample[]): string {
  const lines = samples.map(([value, labels = {}, suffix = ""]) => {
    const pairs = Object.entries(labels).map(
      ([label, text]) => `${label}="${String(text).replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`,
    );
    return `${name}${suffix}${pairs.length > 0 ? `{${pairs.join(",")}}` : ""} ${value}\n`;
  });
  return `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n${lines.join("")}`;
}

function ofProcess(runtime: Runtime): string[] {
  const { pool, jobs } = runtime;
  const { user, system } = process.cpuUsage();
  const durations = [...requestCounts(runtime).values()].flatMap(({ labels, seconds, within }): Sample[] => [
    ...DURATION_BOUNDS.map(
      (bound, index): Sample => [
        within[index] ?? 0,
        { ...labels, le: Number.isFinite(bound) ? bound : "+Inf" },
        "_bucket",
      ],
    ),
    [seconds, labels, "_sum"],
    [within.at(-1) ?? 0, labels, "_count"],
  ]);
  return [
    family("statehouse_build_info", "gauge", "The release that is running.", [[1, { version: manifest.version }]]),
    family("statehouse_http_request_duration_seconds", "histogram", "Time to answer a request.", durations),
    family(
      "statehouse_job_failures_total",
      "counter",
      "Failed runs of background work.",
      [...jobs.failures].map(([task, failures]) => [failures, { task }]),
    ),
    family("statehouse_database_waiting", "gauge", "Queries waiting for a connection.", [[pool.waitingCount]]),
    family("process_resident_memory_bytes", "gauge", "Memory in use, with workers.", [[process.memoryUsage.rss()]]),
    family("process_cpu_seconds_total", "counter", "Processor time, with workers.", [[(user + system) / 1e6]]),
    family("process_start_time_seconds", "gauge", "When the process started.", [[performance.timeOrigin / 1000]]),
  ];
}

async function ofInstallation(runtime: Runtime): Promise<string[]> {
  const { db } = runtime;
  const ids = runtime.sources.map(({ id }) => id);
  const listed = await db.select().from(sources).where(among(sources.id, ids));
  const [appTotals] = await db
    .select({ all: count(), failing: count(apps.problem) })
    .from(apps)
    .where(among(apps.sourceId, ids));
  const byStatus = await db
    .select({ status: versions.status, total: count() })
    .from(versions)
    .innerJoin(apps, eq(apps.id, versions.appId))
    .where(among(apps.sourceId, ids))
    .groupBy(versions.status);
  const held = await db.select({ since: locks.since }).from(locks).where(among(locks.sourceId, ids));
  const oldest = held.reduce((earliest, { since }) => Math.min(earliest, since.getTime()), Date.now());
  return [
    family("statehouse_apps", "gauge", "Apps in the index.", [[appTotals?.all ?? 0]]),
    family("statehouse_apps_failing", "gauge", "Apps that sync could not finish.", [[appTotals?.failing ?? 0]]),
    family(
      "statehouse_versions",
      "gauge",
      "Versions in the index.",
      byStatus.map(({ status, total }) => [total, { status }]),
    ),
    family("statehouse_locks_held", "gauge", "State locks held.", [[held.length]]),
    family("statehouse_oldest_lock_age_seconds", "gauge", "Age of the oldest lock.", [
      [Math.round((Date.now() - oldest) / 1000)],
    ]),
    family(
      "statehouse_source_up",
      "gauge",
      "Whether the last pass over a source succeeded.",
      listed.map(({ id, problem }) => [problem === null ? 1 : 0, { source: id }]),
    ),
    family(
      "statehouse_source_listed_timestamp_seconds",
      "gauge",
      "When a source was last listed.",
      listed.map(({ id, listedAt }) => [(listedAt?.getTime() ?? 0) / 1000, { source: id }]),
    ),
  ];
}

export async function renderMetrics(context: Context): Promise<string> {
  await authorize(context, { permission: "metrics", action: "system.metrics", attempt: "read the metrics" });
  return [...(await ofInstallation(context.runtime)), ...ofProcess(context.runtime)].join("");
}
