"use client";

import { type ReactNode, useState } from "react";
import type { ChangeDetail, Row, RowRun } from "@/lib/core/diff-view/model";
import { plural } from "@/lib/core/text/words";
import { useGrowing } from "./answers";
import { AttributeRow, askAbout } from "./attribute-row";
import { FoldButton } from "./fold-button";
import { type Arrival, useView } from "./view-context";

interface RunProps {
  change: ChangeDetail;
  run: RowRun;
  /** Linked or commented rows, which stay in view whatever is folded. */
  kept: readonly Row[];
  arrival?: Arrival;
}

export function Run({ change, run, kept, arrival }: RunProps): ReactNode {
  const { kind, from, to, preview } = run;
  const [open, setOpen] = useState(kind === "main");
  const { items, more, loading, error } = useGrowing(run.rows, (count) =>
    askAbout(change, "rows", { start: from + count, end: to }),
  );
  const own = kept.filter(({ index }) => index >= from && index < to);
  const rows = [...new Map([...(open ? items : []), ...own].map((row) => [row.index, row])).values()];
  rows.sort((a, b) => a.index - b.index);
  const lastAtPath = new Map(rows.map((row) => [JSON.stringify(row.path), row]));
  const total = to - from;
  const noise = useView().environments
    ? plural(total, "expected difference")
    : `${plural(total, "attribute")} null or empty before and after`;
  // The empty attributes of an object that comes or goes share one fold with its null ones.
  const hasFold = kind === "computed" || (kind === "noise" && !change.isWhole);

  function toggle(): void {
    if (!open && items.length === 0) more();
    setOpen(!open);
  }

  return (
    <>
      {hasFold && (
        <FoldButton open={open} onClick={toggle} preview={preview.join(", ") + (total > preview.length ? ", …" : "")}>
          {kind === "computed" ? `${plural(total, "value")} known after apply` : noise}
        </FoldButton>
      )}
      {rows.map((row) => (
        <AttributeRow
          key={row.index}
          change={change}
          row={row}
          arrival={arrival?.rows.some(({ index }) => index === row.index) ? arrival : undefined}
          withFooter={lastAtPath.get(JSON.stringify(row.path)) === row}
        />
      ))}
      {open && rows.length < total && (
        <FoldButton onClick={more} loading={loading} error={error}>
          {plural(total - rows.length, change.action === "update" ? "more change" : "more attribute")}
        </FoldButton>
      )}
    </>
  );
}
