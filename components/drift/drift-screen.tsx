import { CircleCheck, Radar } from "lucide-react";
import type { ReactNode } from "react";
import { DiffView } from "@/components/diff/diff-view";
import { MaskingScope } from "@/components/masking/scope";
import { Card } from "@/components/ui/card";
import { CodeBlock } from "@/components/ui/code-block";
import { EmptyState } from "@/components/ui/empty-state";
import { Tabs } from "@/components/ui/tabs";
import { can } from "@/lib/core/permissions/access";
import { openingOf } from "@/lib/platform/diffs/reading";
import type { Context } from "@/lib/platform/runtime/context";
import { driftPath } from "@/lib/review/drift/links";
import { attributesOfDrift, type Drift, summaryOf } from "@/lib/review/drift/service";
import { AcceptedList, NotCounted } from "./lists";
import { OutsideDiff } from "./outside-diff";
import { Standing, Warnings } from "./standing";

/** With more, each change asks for its own. */
const ATTRIBUTES_SENT = 300;
const PARTS = ["outside", "unapplied", "accepted", "not-counted"] as const;
const FIRST_CHECK = "terraform plan -out=tfplan\nstatehouse drift submit tfplan";

interface DriftScreenProps {
  context: Context;
  drift: Drift;
  query: URLSearchParams;
}

function Nothing({
  title,
  icon = <CircleCheck />,
  children,
}: {
  title: string;
  icon?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <Card>
      <EmptyState icon={icon} title={title}>
        {children}
      </EmptyState>
    </Card>
  );
}

async function Part({
  part,
  context: { actor, runtime },
  drift,
  query,
}: DriftScreenProps & { part: (typeof PARTS)[number] }): Promise<ReactNode> {
  const { app, check, outside, unapplied, stamp } = drift;
  const source = `/api/v1/apps/${app.id}/drift/view?${new URLSearchParams({ part, stamp })}`;
  const rights = { appId: app.id, mayAccept: can(actor, "review", app) };
  if (part === "not-counted") return <NotCounted aside={check?.aside ?? []} />;
  if (part === "unapplied") {
    if (!unapplied)
      return (
        <Nothing title="Not known" icon={<Radar />}>
          {check?.completeAt
            ? "A refresh-only plan does not look at the configuration, so it cannot say what is merged and not yet applied. A normal plan can."
            : "No plan of the whole app has come yet."}
        </Nothing>
      );
    if (unapplied.changes.length === 0)
      return (
        <Nothing title="No resource is waiting for an apply">
          The plan had no resource change, other than to undo drift.
        </Nothing>
      );
    return (
      <>
        <p className="mb-3 text-fg-muted">What the configuration asks for, without the changes that only undo drift.</p>
        <DiffView key={source} source={source} opening={await openingOf(runtime, unapplied, query)} />
      </>
    );
  }
  const attributes = attributesOfDrift(drift);
  if (part === "accepted")
    return <AcceptedList {...rights} attributes={attributes.filter(({ acceptance }) => acceptance)} />;
  if (!outside?.changes.length)
    return (
      <Nothing title="Nothing changed outside Terraform">
        The check covers the resources in this app's state. It cannot see an object that Terraform does not manage.
      </Nothing>
    );
  return (
    <OutsideDiff
      // An acceptance can be renewed with no change to the diff.
      key={
        source +
        drift.acceptances
          .map(({ acceptedAt }) => acceptedAt.getTime())
          .sort()
          .at(-1)
      }
      {...rights}
      source={source}
      // It has happened, so it reads as a version's diff does. "No findings" would pass over those that are accepted.
      opening={{
        ...(await openingOf(runtime, outside, query)),
        isPlan: false,
        ...(check?.accepted && { coverage: "" }),
      }}
      attributes={attributes.length <= ATTRIBUTES_SENT ? attributes : undefined}
    />
  );
}

export function DriftScreen(props: DriftScreenProps): ReactNode {
  const { context, drift, query } = props;
  const { app, check, outside, unapplied } = drift;
  const { findings: _findings, ...summary } = summaryOf(context.runtime, drift);
  const mayEdit = can(context.actor, "sync", app);
  if (!check?.checkedAt)
    return (
      <div className="space-y-4">
        {check?.problem && <Standing summary={summary} mayEdit={mayEdit} />}
        <Warnings summary={summary} />
        <Card>
          <EmptyState icon={<Radar />} title="Not checked for drift yet">
            <p>
              Run this in a nightly job on your main branch, to see what changed outside Terraform. It opens no review.
            </p>
            <CodeBlock code={FIRST_CHECK} label="Copy commands" className="mt-3 text-left" />
          </EmptyState>
        </Card>
      </div>
    );

  const part = PARTS.find((name) => name === query.get("part")) ?? "outside";
  const tabs = [
    { name: "outside", label: "Changed outside Terraform", count: outside?.changes.length },
    { name: "unapplied", label: "Not yet applied", count: unapplied?.changes.length },
    { name: "accepted", label: "Accepted", count: check.accepted },
    { name: "not-counted", label: "Not counted" },
  ].map(({ name, ...tab }) => ({
    ...tab,
    active: name === part,
    href: driftPath(app.id) + (name === "outside" ? "" : `?part=${name}`),
  }));
  return (
    <div className="space-y-4">
      <Standing summary={summary} mayEdit={mayEdit} />
      <Warnings summary={summary} />
      <Tabs label="What the check found" tabs={tabs} />
      <div>
        <MaskingScope appId={app.id} isAdmin={can(context.actor, "admin")}>
          <Part {...props} part={part} />
        </MaskingScope>
      </div>
    </div>
  );
}
