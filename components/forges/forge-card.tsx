"use client";

import { type ReactNode, useState } from "react";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Card, CardBody, CardHeader } from "@/components/ui/card";
import { Time } from "@/components/ui/time";
import { useAction } from "@/components/ui/use-action";
import { useOpener } from "@/components/ui/use-opener";
import { forgeNames } from "@/lib/core/repository/kinds";
import { plural } from "@/lib/core/text/words";
import type { ForgeJson, ForgeTestJson } from "@/lib/review/forges/json";
import { RemoveDialog, TokenDialog } from "./forge-dialogs";
import { forgeHelp } from "./words";

interface ForgeCardProps {
  forge: ForgeJson;
  tested: ForgeTestJson | undefined;
  onTest: (id: string) => Promise<void>;
}

function LastFailure({ failure }: { failure: NonNullable<ForgeJson["lastFailure"]> }): ReactNode {
  const { repository, pullRequest, message, at } = failure;
  return (
    <Callout tone="warning" title={`${repository}${pullRequest ? ` #${pullRequest}` : ""} may show an outdated result`}>
      <p>{message}</p>
      <p className="text-fg-muted">
        Last tried <Time value={at} />. Statehouse keeps trying.
      </p>
    </Callout>
  );
}

export function ForgeCard({ forge, tested, onTest }: ForgeCardProps): ReactNode {
  const { id, kind, url, lastFailure, lastPublishedAt, pausedUntil, waiting } = forge;
  const [dialog, setDialog] = useState<"token" | "remove">();
  const close = (): void => setDialog(undefined);
  const tokenOpener = useOpener(dialog === "token");
  const removeOpener = useOpener(dialog === "remove");
  const test = useAction(() => onTest(id));
  return (
    <Card role="region" aria-label={url}>
      <CardHeader
        title={
          <>
            {forgeNames[kind]} {waiting > 0 && <Badge tone="warning">{plural(waiting, "update")} waiting</Badge>}
          </>
        }
        description={<span className="wrap-anywhere">{url}</span>}
        actions={
          <>
            <Button size="sm" pending={test.pending} onClick={() => test.run()}>
              Test
            </Button>
            <Button ref={tokenOpener} size="sm" onClick={() => setDialog("token")}>
              Replace token
            </Button>
            <Button ref={removeOpener} size="sm" onClick={() => setDialog("remove")}>
              Remove
            </Button>
          </>
        }
      />
      <CardBody className="space-y-3 py-3">
        {tested && !test.pending && (
          <div role="status">
            <Callout tone={tested.ok ? "success" : "warning"} title={tested.ok ? undefined : "The test failed"}>
              {tested.message}
              {tested.ok && " The test writes nothing, so it does not prove write access."}
            </Callout>
          </div>
        )}
        {lastFailure && <LastFailure failure={lastFailure} />}
        {pausedUntil && (
          <Callout>
            The forge's rate limit holds updates back until <Time value={pausedUntil} absolute />.
          </Callout>
        )}
        <p className="text-fg-muted">
          {lastPublishedAt ? (
            <>
              Last published a status <Time value={lastPublishedAt} />.
            </>
          ) : (
            "No status has been published yet."
          )}{" "}
          To hold merges until the plans are approved, {forgeHelp[kind].protection}.
        </p>
      </CardBody>
      {dialog === "token" && <TokenDialog forge={forge} onClose={close} onSaved={onTest} />}
      {dialog === "remove" && <RemoveDialog forge={forge} onClose={close} />}
    </Card>
  );
}
