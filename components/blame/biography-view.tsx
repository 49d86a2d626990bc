import Form from "next/form";
import type { ReactNode } from "react";
import { Pager } from "@/components/estate/pager";
import { MovePlace } from "@/components/moves/moved-notice";
import { Badge } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Card, CardHeader } from "@/components/ui/card";
import { Input } from "@/components/ui/input";
import { resourceOf } from "@/lib/core/terraform/address";
import type { Path } from "@/lib/core/terraform/value";
import { plural } from "@/lib/core/text/words";
import type { Biography, BlamedAttribute, HistoryItem } from "@/lib/insight/blame/service";
import { resourceHistoryPath, withParams } from "@/lib/insight/estate/links";
import type { Page } from "@/lib/platform/http/paging";
import { appPath } from "@/lib/state/apps/links";
import { versionLabel } from "@/lib/state/apps/version-words";
import { BlameList } from "./blame-list";
import { ChangeHistory } from "./change-history";

interface BiographyViewProps {
  biography: Biography;
  history: Page<HistoryItem>;
  blame: BlamedAttribute[];
  params: URLSearchParams;
  /** Beside the heading's own links. */
  action?: ReactNode;
}

function Heading({
  biography: { app, key, present, version, steps },
  action,
}: Pick<BiographyViewProps, "biography" | "action">): ReactNode {
  const past = version.id === app.headId ? undefined : version.id;
  const lastHeld = present ? past : steps.find(({ afterId }) => afterId)?.versionId;
  return (
    <div className="flex flex-wrap items-center gap-2">
      <h2 className="wrap-anywhere min-w-0 font-mono font-semibold text-base">{key}</h2>
      {!present && (steps[0]?.move ? <Badge tone="move">Moved</Badge> : <Badge tone="remove">Deleted</Badge>)}
      {past && <Badge tone="info">Up to {versionLabel(version)}</Badge>}
      <div className="flex flex-wrap gap-2 sm:ml-auto">
        {action}
        {past && (
          <ButtonLink size="sm" href={resourceHistoryPath(app.id, key)}>
            Up to now
          </ButtonLink>
        )}
        <ButtonLink size="sm" href={appPath(app.id, { resource: key, version: lastHeld })}>
          {present ? "Attributes" : "Last attributes"}
        </ButtonLink>
        <ButtonLink
          size="sm"
          href={withParams(`/apps/${app.id}/graph`, { focus: resourceOf(steps[0]?.address ?? key), version: lastHeld })}
        >
          Dependencies
        </ButtonLink>
      </div>
    </div>
  );
}

export function BiographyView({ biography, history, blame, params, action }: BiographyViewProps): ReactNode {
  const { app, key, steps, complete } = biography;
  const movedTo = biography.present ? undefined : steps[0]?.move?.to;
  const path = `/apps/${app.id}/resource`;
  const filter = params.get("attribute") ?? "";
  const lastHeld = steps.find(({ afterId }) => afterId)?.versionId;
  const valuePath = (at: Path): string => appPath(app.id, { resource: key, version: lastHeld, path: at });
  const filterForm = (
    <Form action={path} scroll={false}>
      <input type="hidden" name="resource" value={key} />
      {params.get("version") && <input type="hidden" name="version" value={params.get("version") ?? ""} />}
      <Input
        type="search"
        name="attribute"
        aria-label="Filter attributes"
        placeholder="Filter attributes"
        defaultValue={filter}
        className="w-44"
      />
    </Form>
  );
  return (
    <div className="space-y-4">
      <Heading biography={biography} action={action} />
      {params.get("resource") !== key && (
        <Callout>
          <code className="text-xs">{params.get("resource")}</code> has moved to this address.
        </Callout>
      )}
      {movedTo && (
        <Callout>
          It left this app, and its history goes on as <MovePlace end={movedTo} />.
        </Callout>
      )}
      {!complete && <Callout>Sync is still reading this app's history, so some changes may be missing.</Callout>}
      <div className="grid items-start gap-4 xl:grid-cols-2">
        <div className="min-w-0">
          <Card>
            <CardHeader title="History" description={`${plural(steps.length, "change")}, followed through moves.`} />
            <ChangeHistory appId={app.id} items={history.items} />
          </Card>
          <Pager path={path} params={params} next={history.next} nextLabel="Older changes" />
        </div>
        <Card>
          <CardHeader
            title="Blame"
            description="Each attribute, under the version that last set it."
            actions={filterForm}
          />
          <BlameList
            appId={app.id}
            attributes={blame}
            valuePath={valuePath}
            order={steps.map(({ versionId }) => versionId)}
          />
          {filter && blame.length === 0 && (
            <p className="px-4 py-6 text-fg-muted">No attribute's name holds that text.</p>
          )}
        </Card>
      </div>
    </div>
  );
}
