import type { ReactNode } from "react";
import { Card, CardHeader } from "@/components/ui/card";
import { Link } from "@/components/ui/link";
import { plural } from "@/lib/core/text/words";
import type { InventoryEntry, InventoryKind } from "@/lib/insight/estate/inventory";
import { withParams } from "@/lib/insight/estate/links";

export const inventoryTitles: Record<InventoryKind, string> = {
  terraform: "Terraform and OpenTofu versions",
  provider: "Providers",
  type: "Resource types",
  module: "Modules",
};

interface InventoryChartProps {
  kind: InventoryKind;
  entries: InventoryEntry[];
  /** Of a longer list, which a link then leads to. */
  total?: number;
  /** The size of a full bar. */
  largest: number;
}

/** Versions are measured in apps, and the rest in resources. */
export function sizeOf(kind: InventoryKind, entry: InventoryEntry): number {
  return kind === "terraform" ? entry.apps : entry.resources;
}

export function InventoryChart({ kind, entries, total = 0, largest }: InventoryChartProps): ReactNode {
  const all = total > entries.length && (
    <Link href={withParams("/estate", { kind })} className="link text-[13px]">
      See all {total.toLocaleString("en")}
    </Link>
  );
  return (
    <Card>
      <CardHeader title={inventoryTitles[kind]} actions={all} />
      {entries.length === 0 && <p className="px-4 py-6 text-fg-muted">No app uses one.</p>}
      <ul aria-label={inventoryTitles[kind]} className="p-2 empty:hidden">
        {entries.map((entry) => (
          <li key={entry.name}>
            <Link
              href={withParams("/estate", { kind, name: entry.name })}
              title={entry.name}
              className="group block rounded-md px-2 py-1.5 hover:bg-subtle"
            >
              <span className="flex items-baseline gap-3">
                <span className="min-w-0 flex-1 truncate font-mono text-xs group-hover:underline">
                  {entry.name.replace(/^registry\.terraform\.io\//, "")}
                </span>{" "}
                <span className="shrink-0 text-fg-muted text-xs tabular-nums">
                  {plural(entry.resources, "resource")} in {plural(entry.apps, "app")}
                </span>
              </span>
              <span aria-hidden className="mt-1 block h-1.5 rounded-full bg-muted">
                <span
                  className="block h-full min-w-1.5 rounded-full bg-accent-solid"
                  style={{ width: `${(sizeOf(kind, entry) / largest) * 100}%` }}
                />
              </span>
            </Link>
          </li>
        ))}
      </ul>
    </Card>
  );
}
