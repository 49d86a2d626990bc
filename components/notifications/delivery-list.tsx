import type { ReactNode } from "react";
import { Badge, type Tone } from "@/components/ui/badge";
import { Time } from "@/components/ui/time";
import { eventLabels } from "@/lib/access/notifications/events";
import type { DeliveryJson } from "@/lib/access/notifications/webhooks";

function lookOf({ state, result }: DeliveryJson): { tone: Tone; label: string } {
  if (state === "delivered") return { tone: "success", label: "Delivered" };
  if (state === "failed") return { tone: "danger", label: "Failed" };
  return result ? { tone: "warning", label: "Retrying" } : { tone: "neutral", label: "Queued" };
}

export function DeliveryBadge({ delivery }: { delivery: DeliveryJson }): ReactNode {
  const { tone, label } = lookOf(delivery);
  return <Badge tone={tone}>{label}</Badge>;
}

export function DeliveryList({ deliveries }: { deliveries: DeliveryJson[] }): ReactNode {
  return (
    <ul className="divide-y border-t">
      {deliveries.map((delivery) => (
        <li key={delivery.id} className="flex flex-wrap items-baseline gap-x-3 gap-y-1 px-4 py-2">
          <span className="w-20 shrink-0">
            <DeliveryBadge delivery={delivery} />
          </span>
          <span className="w-32 shrink-0 text-fg-muted">{eventLabels[delivery.event]}</span>
          <span className="wrap-anywhere min-w-0 flex-1 basis-64">{delivery.text}</span>
          <span className="text-fg-subtle text-xs">
            {delivery.result && `${delivery.result} · `}
            {delivery.attempts > 1 && `${delivery.attempts} attempts · `}
            <Time value={delivery.at} />
          </span>
        </li>
      ))}
    </ul>
  );
}
