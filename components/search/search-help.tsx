import type { ReactNode } from "react";
import { Card, CardHeader } from "@/components/ui/card";
import { Link } from "@/components/ui/link";
import { searchPath } from "@/lib/insight/estate/links";

const examples = [
  ["10.20.", "Any part of an address or value. Every word must match; put a phrase in quotes."],
  ["type:aws_s3_*", "A resource type. * stands for any text."],
  ["provider:aws", "A provider. module:, app: and workspace: work the same way."],
  ["tags.Environment=prod", "An attribute with this whole value."],
  ["tags.Team=", "An attribute with any value."],
  ["is:tainted", "Also is:deposed, is:managed, is:data, and is:shared for objects that two apps manage."],
] as const;

export function SearchHelp(): ReactNode {
  return (
    <Card>
      <CardHeader title="What you can ask" description="Case does not matter. Secrets are never matched." />
      <dl className="divide-y">
        {examples.map(([q, meaning]) => (
          <div key={q} className="flex flex-wrap gap-x-4 gap-y-0.5 px-4 py-2">
            <dt className="w-48">
              <Link href={searchPath(q)} className="link font-mono text-xs">
                {q}
              </Link>
            </dt>
            <dd className="min-w-0 flex-1 basis-64 text-fg-muted">{meaning}</dd>
          </div>
        ))}
      </dl>
    </Card>
  );
}
