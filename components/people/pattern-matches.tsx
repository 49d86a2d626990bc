import type { ReactNode } from "react";
import { type AppName, matchesApp } from "@/lib/core/permissions/access";
import { patternsIn } from "@/lib/core/permissions/app-patterns";

const NAMED = 3;

/** Says which of today's apps the patterns cover, and which pattern covers none, so that a typo shows before it matters. */
export function PatternMatches({ patterns, apps }: { patterns: string[]; apps: AppName[] }): ReactNode {
  const matched = apps.filter((app) => patterns.some((pattern) => matchesApp(pattern, app)));
  if (matched.length === 0) return <span className="text-warning">Matches no app yet</span>;
  const names = matched.slice(0, NAMED).map(({ key }) => key);
  const idle = patterns.flatMap(patternsIn).filter((pattern) => !matched.some((app) => matchesApp(pattern, app)));
  return (
    <span className="wrap-anywhere">
      Matches {names.join(", ")}
      {matched.length > NAMED && ` and ${(matched.length - NAMED).toLocaleString("en")} more`}
      {idle.length > 0 && <span className="block text-warning">No app matches {idle.join(", ")} yet</span>}
    </span>
  );
}
