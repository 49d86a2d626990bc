import { Equal, Handshake } from "lucide-react";
import type { ReactNode } from "react";
import { SeverityBadge } from "@/components/diff/marks";
import { Card, CardHeader } from "@/components/ui/card";
import { EmptyState } from "@/components/ui/empty-state";
import { Link } from "@/components/ui/link";
import { pathLabel } from "@/lib/core/diff/cursor";
import { objectKey } from "@/lib/core/diff/model";
import { diffLink } from "@/lib/core/diff-view/query";
import { groupBy } from "@/lib/core/lists/group-by";
import type { AttributeJson } from "@/lib/review/drift/json";
import { driftPath } from "@/lib/review/drift/links";
import { type Aside, asideReasons, asideWords, MOST_ASIDE } from "@/lib/review/drift/reading/model";
import { AcceptanceButtons, AcceptanceNote, type Rights } from "./acceptance";

export function AcceptedList({ attributes, ...rights }: Rights & { attributes: AttributeJson[] }): ReactNode {
  if (attributes.length === 0)
    return (
      <Card>
        <EmptyState icon={<Handshake />} title="No drift is accepted">
          A reviewer can accept an attribute's drift, with a reason and an end date. It then stops counting until that
          date, or until its value changes again.
        </EmptyState>
      </Card>
    );
  return (
    <Card>
      <ul aria-label="Accepted drift" className="divide-y">
        {attributes.map((attribute) => (
          <li key={attribute.id} className="flex flex-wrap items-start gap-x-3 gap-y-2 px-4 py-2.5">
            <div className="wrap-anywhere min-w-0 flex-1 basis-60 space-y-0.5">
              <p className="flex flex-wrap items-center gap-2">
                <Link
                  href={diffLink(driftPath(rights.appId), objectKey(attribute))}
                  className="font-mono text-accent text-xs hover:underline"
                >
                  {objectKey(attribute)}{" "}
                  <span className="text-fg-subtle">{attribute.label ? `› ${attribute.label}` : "(deleted)"}</span>
                </Link>
                {attribute.severity && <SeverityBadge severity={attribute.severity} />}
              </p>
              <AcceptanceNote attribute={attribute} />
            </div>
            <AcceptanceButtons {...rights} attribute={attribute} />
          </li>
        ))}
      </ul>
    </Card>
  );
}

export function NotCounted({ aside }: { aside: Aside[] }): ReactNode {
  const rewrites =
    "What a provider only rewrites, such as null to an empty list or the spacing of a policy, is not listed.";
  if (aside.length === 0)
    return (
      <Card>
        <EmptyState icon={<Equal />} title="Nothing was left out">
          {rewrites}
        </EmptyState>
      </Card>
    );
  const byReason = groupBy(aside, ({ reason }) => reason);
  return (
    <div className="space-y-3">
      <p className="text-fg-muted">
        These differ from the state, and do not count as drift. {rewrites}
        {aside.length >= MOST_ASIDE && ` Only the first ${MOST_ASIDE} are kept.`}
      </p>
      {asideReasons
        .filter((reason) => byReason.has(reason))
        .map((reason) => (
          <Card key={reason}>
            <CardHeader title={asideWords[reason]} />
            <ul className="wrap-anywhere space-y-1 px-4 py-2.5 font-mono text-xs">
              {[...groupBy(byReason.get(reason) ?? [], ({ address }) => address)].map(([address, own]) => (
                <li key={address}>
                  {address}{" "}
                  <span className="text-fg-subtle">› {own.map(({ path }) => pathLabel(path)).join(", ")}</span>
                </li>
              ))}
            </ul>
          </Card>
        ))}
    </div>
  );
}
