import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { whyMasked } from "@/components/values/masked-chip";
import type { Row } from "@/lib/core/diff-view/model";
import { changesUnseen, reasonsOf } from "@/lib/core/diff-view/row-layout";
import { isSecret } from "@/lib/core/terraform/value";

const onlyLabels: Record<NonNullable<Row["only"]>, string> = {
  whitespace: "only whitespace differs",
  "key-order": "only key order differs",
  "line-endings": "only line endings differ",
  formatting: "only formatting differs",
  order: "only the order differs",
  "now-sensitive": "same value, now sensitive",
  "no-longer-sensitive": "same value, no longer sensitive",
};

const decodingLabels: Partial<Record<NonNullable<Row["within"]>[number], string>> = {
  base64: "base64",
  gzip: "gzip",
  url: "a data: URL",
};

/** What a row's values do not say themselves. */
export function RowTags({ row }: { row: Row }): ReactNode {
  const reasons = reasonsOf(row);
  const decodings = row.within?.flatMap((layer) => decodingLabels[layer] ?? []) ?? [];
  const tags = [
    row.forcesReplacement && (
      <Badge key="forces" tone="replace" className="font-semibold">
        forces replacement
      </Badge>
    ),
    row.only && <Badge key="only">{onlyLabels[row.only]}</Badge>,
    row.lineEndingsToo && <Badge key="endings">line endings change too</Badge>,
    isSecret(row.after) && row.unknown && <Badge key="unknown">partly known after apply</Badge>,
    changesUnseen(row) && (
      <Badge key="changed" tone="change">
        changed
      </Badge>
    ),
    decodings.length > 0 && <Badge key="decoded">decoded from {decodings.join(" and ")}</Badge>,
    reasons && <span key="why">Masked because {whyMasked(reasons)}</span>,
  ].filter(Boolean);
  if (tags.length === 0) return null;
  return <span className="inline-flex flex-wrap items-center gap-x-2 font-sans text-fg-subtle">{tags}</span>;
}
