import { clsx } from "clsx";
import type { ReactNode } from "react";
import { Callout } from "@/components/ui/callout";
import type { DiffOpening, Mark } from "@/lib/core/diff-view/model";
import { marks } from "./marks";
import { type Environments, environmentWords } from "./wording";

const LEVELS = ["danger", "warning", "info"] as const;

interface SummaryProps {
  opening: DiffOpening;
  environments?: Environments;
}

/** Terraform's totals, then what the reader must know before reading on. */
export function Summary({ opening, environments }: SummaryProps): ReactNode {
  const { counts, facets, notices, isPlan, outputCount, changeCount } = opening;
  const outputs = changeCount === 0 && !environments ? outputCount : 0;
  const moves = facets.actions.find(({ value }) => value === "move")?.count ?? 0;
  const wordsOf = (mark: Mark, planned: string): string =>
    environmentWords(mark, environments) ?? (isPlan ? planned : marks[mark].done);
  const totals = [
    { symbol: "+", count: counts.add, words: wordsOf("create", "to add"), colour: "text-add" },
    { symbol: "~", count: counts.change, words: wordsOf("update", "to change"), colour: "text-change" },
    { symbol: "-", count: counts.destroy, words: wordsOf("delete", "to destroy"), colour: "text-remove" },
    ...[
      { symbol: "", count: counts.import, words: isPlan ? "to import" : "imported", colour: "text-move" },
      { symbol: "", count: counts.forget, words: isPlan ? "to forget" : "forgotten", colour: "text-replace" },
      { symbol: "", count: moves, words: isPlan ? "to move" : "moved", colour: "text-move" },
      {
        symbol: "",
        count: outputs,
        words: `${outputs === 1 ? "output" : "outputs"} ${isPlan ? "to change" : "changed"}`,
        colour: "text-change",
      },
    ].filter(({ count }) => count > 0),
  ];
  return (
    <>
      <ul aria-label="Totals" className="flex flex-wrap items-baseline gap-x-5 gap-y-1">
        {totals.map(({ symbol, count, words, colour }) => (
          <li key={symbol + words} className={count > 0 ? "text-fg" : "text-fg-subtle"}>
            <span className={clsx("mr-0.5 font-mono font-semibold text-lg", count > 0 && colour)}>
              <span aria-hidden>{symbol}</span>
              {count.toLocaleString("en")}
            </span>{" "}
            {words}
          </li>
        ))}
      </ul>
      {LEVELS.flatMap((level) => notices.filter((notice) => notice.level === level)).map(({ level, code, message }) => (
        <Callout key={code + message} tone={level}>
          <span className={clsx(level === "danger" && "font-medium")}>{message}</span>
        </Callout>
      ))}
    </>
  );
}
