"use client";

import { type ReactNode, useDeferredValue, useMemo, useState } from "react";
import { MarkSymbol } from "@/components/diff/marks";
import { Badge } from "@/components/ui/badge";
import { Button, ButtonLink } from "@/components/ui/button";
import { Card, CardHeader } from "@/components/ui/card";
import { Checkbox } from "@/components/ui/checkbox";
import { Input } from "@/components/ui/input";
import { useUrlState } from "@/components/ui/use-url-state";
import type { Action } from "@/lib/core/diff/model";
import { plural } from "@/lib/core/text/words";
import { coveredBy } from "@/lib/writes/rollback/selection";
import { type TickRow, tickRows, withoutTicks } from "@/lib/writes/rollback/tick-rows";
import { addressesOfChoices, type Choice } from "@/lib/writes/rollback/ticks";
import { useTicks } from "./tick-scope";

const ROWS_AT_A_TIME = 200;

const EFFECTS: Partial<Record<Action, string>> = {
  create: "comes back",
  delete: "leaves the state",
  update: "gets its old values",
  replace: "gets its old object",
  move: "moves back",
};

function effectOf({ action, movedTo }: Choice): string {
  return movedTo ? `moves back from ${movedTo}` : (EFFECTS[action] ?? "");
}

interface LineProps {
  row: TickRow;
  tickedCount: number;
  changedAgain: boolean;
  onChange(on: boolean): void;
}

function Line({
  row: { address, label, depth, heading, choices },
  tickedCount,
  changedAgain,
  onChange,
}: LineProps): ReactNode {
  const [choice] = choices;
  const content = (
    <span className="flex min-w-0 flex-1 flex-wrap items-center gap-x-2">
      <code className={`wrap-anywhere min-w-0 text-xs ${heading ? "font-semibold" : ""}`}>{label}</code>
      {changedAgain && <Badge tone="warning">Changed again since</Badge>}
      <span className="wrap-anywhere min-w-0 text-fg-subtle text-xs sm:ml-auto">
        {heading || !choice ? plural(choices.length, "change") : effectOf(choice)}
      </span>
    </span>
  );
  return (
    <li className="flex pr-4 hover:bg-subtle/60" style={{ paddingLeft: `${1 + Math.min(depth, 4)}rem` }}>
      <Checkbox
        className="min-w-0 flex-1 py-1"
        aria-label={address}
        checked={tickedCount === choices.length}
        ref={(box) => {
          if (box) box.indeterminate = tickedCount > 0 && tickedCount < choices.length;
        }}
        onChange={(event) => onChange(event.target.checked)}
        label={
          <>
            {!heading && <MarkSymbol mark={choice?.action} />}
            {content}
          </>
        }
      />
    </li>
  );
}

interface PickerProps {
  fromLabel: string;
  /** The whole rollback's page. Undefined while that is the one shown. */
  wholeHref: string | undefined;
  changedAgain: string[];
}

export function Picker({ fromLabel, wholeHref, changedAgain }: PickerProps): ReactNode {
  const { choices, ticked, tick } = useTicks();
  const [typed, setTyped] = useUrlState("find");
  const [onlyTicked, setOnlyTicked] = useState(false);
  const [limit, setLimit] = useState(ROWS_AT_A_TIME);
  const filter = useDeferredValue(typed).trim().toLowerCase();
  const on = useMemo(() => {
    const isTicked = coveredBy(ticked);
    return new Set(choices.filter((choice) => addressesOfChoices([choice]).some(isTicked)));
  }, [choices, ticked]);
  const matching = useMemo(
    () =>
      choices.filter(
        (choice) =>
          (!onlyTicked || on.has(choice)) && `${choice.address} ${effectOf(choice)}`.toLowerCase().includes(filter),
      ),
    [choices, filter, onlyTicked, on],
  );
  const rows = useMemo(() => tickRows(matching), [matching]);
  const again = useMemo(() => new Set(changedAgain), [changedAgain]);
  const narrowed = matching.length < choices.length;

  function change(row: Pick<TickRow, "choices"> & Partial<TickRow>, wanted: boolean): void {
    const addresses = addressesOfChoices(row.choices);
    if (!wanted) {
      tick(withoutTicks(ticked, addresses, choices));
      return;
    }
    // Under a filter, a heading stands only for what is listed.
    const names = row.heading && row.address && !narrowed ? [row.address] : [];
    const isNamed = coveredBy(names);
    tick([
      ...ticked.filter((address) => !isNamed(address)),
      ...names,
      ...addresses.filter((address) => !isNamed(address)),
    ]);
  }

  return (
    <section aria-label="What to restore">
      <Card>
        <CardHeader
          title={wholeHref ? "What to restore" : "Restore only what was lost"}
          description={
            wholeHref
              ? `What is ticked is taken from ${fromLabel}. Everything else stays as it is now.`
              : "With nothing ticked, all of this goes back. Tick resources or modules to restore only those."
          }
          actions={
            wholeHref && (
              <ButtonLink size="sm" href={wholeHref}>
                Roll back everything instead
              </ButtonLink>
            )
          }
        />
        <div className="flex flex-wrap items-center gap-x-3 gap-y-1.5 border-b px-4 py-2">
          <Input
            type="search"
            aria-label="Filter what to restore"
            placeholder="Filter by address or effect"
            className="min-w-0 flex-1 basis-56"
            value={typed}
            onChange={(event) => setTyped(event.target.value)}
          />
          <Button size="sm" disabled={matching.length === 0} onClick={() => change({ choices: matching }, true)}>
            Tick {narrowed ? `these ${matching.length.toLocaleString("en")}` : "all"}
          </Button>
          <Button size="sm" disabled={ticked.length === 0} onClick={() => tick([])}>
            Clear
          </Button>
          <Checkbox
            className="text-fg-muted text-xs"
            checked={onlyTicked}
            onChange={(event) => setOnlyTicked(event.target.checked)}
            label={`Show only ticked (${on.size.toLocaleString("en")} of ${choices.length.toLocaleString("en")})`}
          />
        </div>
        <ul className="relative max-h-72 overflow-y-auto py-1">
          {rows.slice(0, limit).map((row) => (
            <Line
              key={`${row.heading} ${row.address}`}
              row={row}
              tickedCount={row.choices.filter((choice) => on.has(choice)).length}
              changedAgain={!row.heading && again.has(row.address)}
              onChange={(wanted) => change(row, wanted)}
            />
          ))}
          {rows.length === 0 && <li className="px-4 py-2 text-fg-muted">No change matches.</li>}
          {rows.length > limit && (
            <li className="px-4 py-1">
              <Button size="sm" variant="ghost" onClick={() => setLimit(limit + ROWS_AT_A_TIME)}>
                Show more of the other {(rows.length - limit).toLocaleString("en")}
              </Button>
            </li>
          )}
        </ul>
      </Card>
    </section>
  );
}

/** Takes these out of the ticks. Draws nothing once none of them is ticked. */
export function Untick({ addresses, children }: { addresses: string[]; children: ReactNode }): ReactNode {
  const { choices, ticked, tick } = useTicks();
  if (!addresses.some(coveredBy(ticked))) return null;
  return (
    <Button size="sm" onClick={() => tick(withoutTicks(ticked, addresses, choices))}>
      {children}
    </Button>
  );
}
