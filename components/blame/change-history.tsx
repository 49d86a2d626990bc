import type { ReactNode } from "react";
import { MarkSymbol, marks } from "@/components/diff/marks";
import { BY_NAME, MovePlace } from "@/components/moves/moved-notice";
import { leafText, oneLine } from "@/lib/core/diff-view/text";
import type { Shown } from "@/lib/core/terraform/value";
import { plural } from "@/lib/core/text/words";
import type { HistoryItem } from "@/lib/insight/blame/service";
import { VersionLine } from "./version-line";

function brief(value: Shown): string {
  return oneLine(value) ?? leafText(value);
}

function Entry({ appId, item }: { appId: string; item: HistoryItem }): ReactNode {
  const { key, action, previousAddress, version, app, move, notes, attributes, attributeCount } = item;
  return (
    <li className="wrap-anywhere space-y-1.5 px-4 py-3">
      <VersionLine appId={appId} resource={key} write={version} former={app}>
        <MarkSymbol mark={action} />
        <span className="font-semibold first-letter:uppercase">{marks[action].done}</span>
      </VersionLine>
      {previousAddress && (
        <p className="text-[13px] text-fg-muted">
          From <code className="text-fg text-xs">{previousAddress}</code> to{" "}
          <code className="text-fg text-xs">{key}</code>
        </p>
      )}
      {move && (
        <p className="text-[13px] text-fg-muted">
          From <MovePlace end={move.from} /> to <MovePlace end={move.to} />. {move.certain || BY_NAME}
        </p>
      )}
      {notes.length > 0 && <p className="text-[13px] text-fg-muted">{notes.join(" ")}</p>}
      <ul className="font-mono text-xs leading-5 empty:hidden">
        {attributes.map(({ label, op, before, after }) => (
          <li key={`${op} ${label}`} className="whitespace-pre-wrap pl-4 -indent-4">
            <span className="text-fg-muted">{label}: </span>
            {before !== undefined && <del className="bg-remove-soft text-remove no-underline">{brief(before)}</del>}
            {op === "change" ? " → " : ""}
            {after !== undefined && <ins className="bg-add-soft text-add no-underline">{brief(after)}</ins>}
            {op !== "change" && <span className="font-sans text-fg-subtle"> {op === "add" ? "added" : "removed"}</span>}
          </li>
        ))}
      </ul>
      {attributeCount > attributes.length && (
        <p className="text-fg-subtle text-xs">
          The version's diff has {plural(attributeCount - attributes.length, "more change")}.
        </p>
      )}
    </li>
  );
}

export function ChangeHistory({ appId, items }: { appId: string; items: HistoryItem[] }): ReactNode {
  return (
    <ol aria-label="Changes" className="divide-y">
      {items.map((item) => (
        <Entry key={item.version.id} appId={appId} item={item} />
      ))}
    </ol>
  );
}
