import { clsx } from "clsx";
import { Flag } from "lucide-react";
import type { ReactNode } from "react";
import { Badge, type Tone, toneClasses } from "@/components/ui/badge";
import type { Mark, Severity } from "@/lib/core/diff-view/model";

interface MarkLook {
  symbol: string;
  tone: Tone;
  planned: string;
  done: string;
}

export const marks: Record<Mark, MarkLook> = {
  create: { symbol: "+", tone: "add", planned: "create", done: "created" },
  update: { symbol: "~", tone: "change", planned: "update", done: "updated" },
  delete: { symbol: "-", tone: "remove", planned: "destroy", done: "removed" },
  replace: { symbol: "-/+", tone: "replace", planned: "replace", done: "replaced" },
  "create-then-delete": { symbol: "+/-", tone: "replace", planned: "replace", done: "replaced" },
  "create-then-forget": { symbol: "+/.", tone: "replace", planned: "replace", done: "replaced" },
  forget: { symbol: ".", tone: "replace", planned: "forget", done: "forgotten" },
  move: { symbol: "→", tone: "move", planned: "move", done: "moved" },
  import: { symbol: "←", tone: "move", planned: "import", done: "imported" },
  read: { symbol: "<=", tone: "move", planned: "read", done: "read" },
  invoke: { symbol: "▸", tone: "accent", planned: "invoke", done: "invoked" },
  unknown: { symbol: "?", tone: "danger", planned: "unknown action", done: "unknown action" },
};

/** Terraform's symbol for an action. Without a mark it stands for a mixture. */
export function MarkSymbol({ mark, label }: { mark?: Mark; label?: string }): ReactNode {
  const look = mark && marks[mark];
  return (
    <span
      className={clsx(
        "relative inline-grid h-5 w-7 shrink-0 select-none place-items-center rounded font-bold font-mono text-xs tracking-tighter",
        toneClasses[look ? look.tone : "neutral"],
      )}
    >
      <span aria-hidden>{look ? look.symbol : "≡"}</span>
      {label && <span className="sr-only">{label}</span>}
    </span>
  );
}

export const severityTones = { high: "danger", medium: "warning", low: "info" } as const;
const severityColours = { high: "text-danger", medium: "text-warning", low: "text-info" };

export function SeverityBadge({ severity }: { severity: Severity }): ReactNode {
  return (
    <Badge tone={severityTones[severity]} title={`Has a ${severity} finding`}>
      <Flag aria-hidden />
      {severity}
    </Badge>
  );
}

export function SeverityFlag({ severity, className }: { severity: Severity; className?: string }): ReactNode {
  return (
    <Flag
      role="img"
      aria-label={`${severity} finding`}
      className={clsx("inline size-3 shrink-0 fill-current", severityColours[severity], className)}
    />
  );
}

export const ops = {
  add: { symbol: "+", word: "added", colour: "text-add", tint: "bg-add-soft", strong: "bg-add-strong" },
  remove: { symbol: "-", word: "removed", colour: "text-remove", tint: "bg-remove-soft", strong: "bg-remove-strong" },
  change: { symbol: "~", word: "changed", colour: "text-change", tint: "", strong: "" },
  same: { symbol: "", word: "", colour: "", tint: "", strong: "" },
};

export function OpSymbol({ op }: { op: keyof typeof ops }): ReactNode {
  return (
    <span className={clsx("relative w-4 shrink-0 select-none text-center font-bold", ops[op].colour)}>
      <span aria-hidden>{ops[op].symbol}</span>
      {op !== "same" && <span className="sr-only">{ops[op].word}</span>}
    </span>
  );
}
