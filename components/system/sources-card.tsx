import type { ReactNode } from "react";
import { Badge, type Tone } from "@/components/ui/badge";
import { Card, CardHeader } from "@/components/ui/card";
import { Time } from "@/components/ui/time";
import { withCode } from "@/components/ui/with-code";
import type { SystemStatus } from "@/lib/admin/operations/system";

type Source = SystemStatus["sources"][number];

const versioningBadges: Record<Source["versioning"], { tone: Tone; label: string }> = {
  enabled: { tone: "success", label: "Versioned" },
  snapshots: { tone: "info", label: "Snapshots" },
  suspended: { tone: "warning", label: "Versioning suspended" },
  off: { tone: "warning", label: "Not versioned" },
  unknown: { tone: "neutral", label: "Versioning unknown" },
};

function SourceRow({ source }: { source: Source }): ReactNode {
  const { tone, label } = versioningBadges[source.versioning];
  return (
    <li className="space-y-1.5 px-4 py-3">
      <div className="flex flex-wrap items-center gap-2">
        <span className="wrap-anywhere min-w-0 font-mono text-[13px]">{source.id}</span>
        <Badge tone={tone}>{label}</Badge>
        {source.writable && <Badge tone="info">Writable</Badge>}
        <span className="text-fg-subtle text-xs sm:ml-auto">
          {source.listedAt ? (
            <>
              Listed <Time value={source.listedAt} />
            </>
          ) : (
            "Not listed yet"
          )}
        </span>
      </div>
      {source.problem && <p className="wrap-anywhere text-danger">{withCode(source.problem)}</p>}
      {source.warning && <p className="wrap-anywhere text-warning">{withCode(source.warning)}</p>}
    </li>
  );
}

export function SourcesCard({ sources }: { sources: Source[] }): ReactNode {
  return (
    <Card>
      <CardHeader title="Sources" description="Set by STATEHOUSE_SOURCES or the configuration file." />
      <ul className="divide-y">
        {sources.map((source) => (
          <SourceRow key={source.id} source={source} />
        ))}
      </ul>
    </Card>
  );
}
