"use client";

import { type ReactNode, useState } from "react";
import { PatternMatches } from "@/components/people/pattern-matches";
import { api } from "@/components/ui/api";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Card, CardBody, CardHeader } from "@/components/ui/card";
import { Dialog, DialogClose } from "@/components/ui/dialog";
import { useAction } from "@/components/ui/use-action";
import { eventLabels } from "@/lib/access/notifications/events";
import type { DeliveryJson, WebhookJson } from "@/lib/access/notifications/webhooks";
import type { AppName } from "@/lib/core/permissions/access";
import { DeliveryList } from "./delivery-list";
import { RotateSecret } from "./signing-secret";
import { WebhookDialog } from "./webhook-dialog";

function DeleteButton({ webhook }: { webhook: WebhookJson }): ReactNode {
  const remove = useAction(() => api(`/webhooks/${webhook.id}`, { method: "DELETE" }));
  return (
    <Dialog
      title={`Delete ${webhook.name}?`}
      trigger={<Button size="sm">Delete</Button>}
      footer={
        <>
          <DialogClose>
            <Button>Cancel</Button>
          </DialogClose>
          <Button variant="danger" pending={remove.pending} onClick={() => remove.run()}>
            Delete webhook
          </Button>
        </>
      }
    >
      <p className="text-fg-muted">Its address, its secret and whatever is still queued for it go too.</p>
      {remove.error && (
        <Callout tone="danger" className="mt-3">
          {remove.error}
        </Callout>
      )}
    </Dialog>
  );
}

interface Props {
  webhook: WebhookJson;
  deliveries: DeliveryJson[];
  apps: AppName[];
}

export function WebhookCard({ webhook, deliveries, apps }: Props): ReactNode {
  const { id, name, host, format, events, appPattern, enabled } = webhook;
  const [tested, setTested] = useState<DeliveryJson>();
  const test = useAction(async () => {
    setTested(undefined);
    setTested(await api<DeliveryJson>(`/webhooks/${id}/test`, { method: "POST" }));
  });
  const toggle = useAction(() => api(`/webhooks/${id}`, { method: "PATCH", body: { enabled: !enabled } }));
  const error = test.error ?? toggle.error;
  return (
    <Card role="region" aria-label={name}>
      <CardHeader
        title={
          <>
            {name} {!enabled && <Badge tone="warning">Paused</Badge>}
          </>
        }
        description={
          <span className="wrap-anywhere">
            {format === "slack" ? "Slack" : "Signed JSON"} to {host}, for{" "}
            {appPattern === "*" ? "every app" : <code>{appPattern}</code>}
          </span>
        }
        actions={
          <>
            <Button size="sm" pending={test.pending} onClick={() => test.run()}>
              Send a test
            </Button>
            <WebhookDialog webhook={webhook} apps={apps} trigger={<Button size="sm">Edit</Button>} />
            {format === "json" && <RotateSecret webhook={webhook} />}
            <Button size="sm" pending={toggle.pending} onClick={() => toggle.run()}>
              {enabled ? "Pause" : "Resume"}
            </Button>
            <DeleteButton webhook={webhook} />
          </>
        }
      />
      <CardBody className="space-y-3 py-3">
        <div className="flex flex-wrap gap-1.5">
          {events.map((event) => (
            <Badge key={event}>{eventLabels[event]}</Badge>
          ))}
        </div>
        {appPattern !== "*" && (
          <p className="text-fg-muted text-xs">
            <PatternMatches patterns={[appPattern]} apps={apps} />
          </p>
        )}
        {error && <Callout tone="danger">{error}</Callout>}
        {tested && (
          <div role="status">
            {tested.state === "delivered" ? (
              <Callout tone="success">The test was delivered ({tested.result}).</Callout>
            ) : (
              <Callout tone="warning">The test failed. {tested.result}. Check the address and the receiver.</Callout>
            )}
          </div>
        )}
      </CardBody>
      <DeliveryList webhook={webhook} rendered={deliveries} />
    </Card>
  );
}
