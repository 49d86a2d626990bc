"use client";

import { useQuery, useQueryClient } from "@tanstack/react-query";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { elapsed } from "@/components/applies/progress-words";
import { POLL_MS } from "@/components/shell/use-polled";
import { api } from "@/components/ui/api";
import { Badge, type Tone } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Time } from "@/components/ui/time";
import { useAction } from "@/components/ui/use-action";
import { eventLabels } from "@/lib/access/notifications/events";
import type { DeliveryJson, WebhookJson } from "@/lib/access/notifications/webhooks";

const FOLDED_POLL_MS = 10_000;

function lookOf({ state, result, sending }: DeliveryJson): { tone: Tone; label: string } {
  if (sending) return { tone: "info", label: "Sending" };
  if (state === "delivered") return { tone: "success", label: "Delivered" };
  if (state === "failed") return { tone: "danger", label: "Failed" };
  return result ? { tone: "warning", label: "Retrying" } : { tone: "neutral", label: "Queued" };
}

function DeliveryBadge({ delivery }: { delivery: DeliveryJson }): ReactNode {
  const { tone, label } = lookOf(delivery);
  return <Badge tone={tone}>{label}</Badge>;
}

interface RowProps {
  webhook: WebhookJson;
  delivery: DeliveryJson;
  /** When the list was read. Undefined on the server, whose clock the browser's would not match. */
  readAt: number | undefined;
}

function NextAttempt({ webhook, delivery: { state, event, nextAttemptAt }, readAt }: RowProps): ReactNode {
  if (state === "failed") return event !== "test" && "No more attempts";
  if (!nextAttemptAt || !readAt) return null;
  if (!webhook.enabled) return "Held until the webhook is resumed";
  const seconds = Math.ceil((Date.parse(nextAttemptAt) - readAt) / 1000);
  return (
    <time dateTime={nextAttemptAt} title={new Date(nextAttemptAt).toLocaleString()}>
      Next attempt {seconds > 0 ? `in ${elapsed(seconds)}` : "now"}
    </time>
  );
}

function pathOf({ id }: WebhookJson): string {
  return `/webhooks/${id}/deliveries`;
}

function DeliveryRow(props: RowProps): ReactNode {
  const { webhook, delivery } = props;
  const { id, event, state, text, result, attempts, sending, at } = delivery;
  const client = useQueryClient();
  const retry = useAction(
    async () => {
      await api(`${pathOf(webhook)}/${id}/retry?attempts=${attempts}`, { method: "POST" });
      await client.invalidateQueries({ queryKey: [pathOf(webhook)] });
    },
    { refresh: false },
  );
  const unsent = state !== "delivered" && event !== "test";
  return (
    <li className="flex flex-wrap items-baseline gap-x-3 gap-y-1 px-4 py-2">
      <span className="w-20 shrink-0">
        <DeliveryBadge delivery={delivery} />
      </span>
      <span className="w-32 shrink-0 text-fg-muted">{eventLabels[event]}</span>
      <div className="wrap-anywhere min-w-0 flex-1 basis-64">
        <p>{text}</p>
        <p className="text-fg-subtle text-xs">
          {result && `${result} · `}
          {attempts > 1 && `${attempts} attempts · `}
          <Time value={at} />
          <span className="ml-3 inline-block font-medium text-fg-muted empty:hidden">
            <NextAttempt {...props} />
          </span>
        </p>
        {retry.error && (
          <p role="alert" className="text-danger text-xs">
            {retry.error}
          </p>
        )}
      </div>
      {unsent && webhook.enabled && result && (
        <Button size="sm" pending={retry.pending || sending} onClick={() => retry.run()}>
          Retry now
        </Button>
      )}
    </li>
  );
}

/** `rendered` came with the page. It is kept current while the tab is visible. */
export function DeliveryList({ webhook, rendered }: { webhook: WebhookJson; rendered: DeliveryJson[] }): ReactNode {
  const [open, setOpen] = useState(false);
  const { data, dataUpdatedAt, errorUpdatedAt } = useQuery({
    // A new render drops what was heard before it.
    queryKey: [pathOf(webhook), rendered],
    initialData: { items: rendered },
    refetchInterval: open ? POLL_MS : FOLDED_POLL_MS,
  });
  const [latest] = data.items;
  if (!latest)
    return (
      <p className="border-t px-4 py-2 text-fg-subtle">Nothing has been sent yet. Send a test to check the address.</p>
    );
  const readAt = open ? Math.max(dataUpdatedAt, errorUpdatedAt) : undefined;
  return (
    <details className="group border-t" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="flex cursor-pointer list-none items-center gap-2 px-4 py-2 text-fg-muted -outline-offset-2 hover:bg-subtle">
        <ChevronRight aria-hidden className="size-3.5 transition group-open:rotate-90" />
        Recent deliveries
        <span className="group-open:hidden">
          <DeliveryBadge delivery={latest} />
        </span>
      </summary>
      <ul className="divide-y border-t">
        {data.items.map((delivery) => (
          <DeliveryRow key={delivery.id} webhook={webhook} delivery={delivery} readAt={readAt} />
        ))}
      </ul>
    </details>
  );
}
