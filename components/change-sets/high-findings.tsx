"use client";

import type { ReactNode } from "react";
import { Card } from "@/components/ui/card";
import { Link } from "@/components/ui/link";
import { diffLink } from "@/lib/core/diff-view/query";
import { plural } from "@/lib/core/text/words";
import { planPath } from "@/lib/review/plans/links";
import { useSet } from "./set-context";

export function HighFindings(): ReactNode {
  const { screen, shown, named } = useSet();
  const { highFindings, highFindingCount } = screen.folded;
  if (highFindingCount === 0) return null;
  return (
    <section aria-label="High findings">
      <Card>
        <h2 className="border-b bg-subtle px-4 py-2 font-semibold">High findings</h2>
        <ul className="divide-y">
          {highFindings.map(({ message, key, planIds }) => {
            const [first = ""] = planIds;
            return (
              <li key={`${key} ${message}`} className="wrap-anywhere border-l-3 border-l-danger py-2 pr-4 pl-3">
                <p className="font-medium">{message}</p>
                <p className="text-fg-muted text-xs">
                  <Link
                    href={diffLink(planPath(first, { revision: shown.get(first)?.revision }), key)}
                    className="link inline-block py-1 font-mono"
                  >
                    {key}
                  </Link>{" "}
                  in {named(planIds)}
                </p>
              </li>
            );
          })}
        </ul>
        {highFindingCount > highFindings.length && (
          <p className="border-t px-4 py-2 text-danger">
            {plural(highFindingCount - highFindings.length, "more is", "more are")} on the plans’ own pages.
          </p>
        )}
      </Card>
    </section>
  );
}
