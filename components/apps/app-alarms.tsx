import type { ReactNode } from "react";
import { ChangeSummary } from "@/components/history/change-summary";
import { ButtonLink } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Time } from "@/components/ui/time";
import { withCode } from "@/components/ui/with-code";
import { type Actor, can } from "@/lib/core/permissions/access";
import type { Concern, TroubleKind } from "@/lib/insight/health/model";
import type { Strip } from "@/lib/insight/health/strip";
import { appPath } from "@/lib/state/apps/links";
import type { App } from "@/lib/state/apps/tables";
import { LeftState } from "./left-state";
import { Remedies } from "./remedies";

interface AppAlarmsProps {
  actor: Actor;
  app: App;
  strip: Strip;
}

function Alarm({ actor, app, strip, trouble }: AppAlarmsProps & { trouble: Concern<TroubleKind> }): ReactNode {
  const { kind, detail, since, href } = trouble;
  const { deletion, unreviewed } = strip.signals;
  const remedies = <Remedies actor={actor} app={app} kind={kind} signals={strip.signals} />;
  const titled = (words: string): ReactNode => (
    <>
      {words} {since && <Time value={since} className="font-normal text-fg-muted" />}
    </>
  );
  const look = (label: string, to = href): ReactNode => (
    <ButtonLink size="sm" href={to}>
      {label}
    </ButtonLink>
  );
  if (kind === "failed")
    return (
      <Callout standing tone="danger" title={titled("The last apply failed")} actions={look("See the apply")}>
        {withCode(detail)}
      </Callout>
    );
  if (kind === "deleted" && deletion)
    return (
      <Callout standing tone="danger" title={titled("Resources were lost with this state")} actions={remedies}>
        <p>
          {withCode(detail)} The next apply would try to create everything again.{" "}
          {deletion.restorable
            ? !can(actor, "rollback", app) && "An operator can restore it."
            : "The bucket keeps no version of it, so it can only be put back from a backup, or by importing each resource."}
        </p>
        <LeftState left={strip.left} limit={5} />
      </Callout>
    );
  if (kind !== "unreviewed") return null;
  const actions = (
    <>
      {look(unreviewed ? "See what it changed" : "See History")}
      {unreviewed?.outcome === "unreviewed" &&
        can(actor, "comment", app) &&
        look("Explain in History", `${appPath(app.id)}/history`)}
      {remedies}
    </>
  );
  return (
    <Callout standing tone="danger" title={titled("Changed without review")} actions={actions}>
      <p>
        {withCode(detail)} {unreviewed?.summary && <ChangeSummary summary={unreviewed.summary} />}
      </p>
      <LeftState left={strip.left} limit={10} />
    </Callout>
  );
}

/** The troubles that no other part of an app's page explains. */
export function AppAlarms({ without, ...props }: AppAlarmsProps & { without?: TroubleKind }): ReactNode {
  const meant = props.strip.signals.deletion?.meant;
  return (
    <>
      {props.strip.health.troubles
        .filter(({ kind }) => kind !== without)
        .map((trouble) => (
          <Alarm key={trouble.kind} {...props} trouble={trouble} />
        ))}
      {meant && (
        <Callout>
          {meant.by} said <Time value={meant.at} /> that this state was deleted on purpose: {meant.reason}
        </Callout>
      )}
    </>
  );
}
