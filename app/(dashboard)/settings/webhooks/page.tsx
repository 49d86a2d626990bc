import { Plus, Webhook } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { WebhookCard } from "@/components/notifications/webhook-card";
import { WebhookDialog } from "@/components/notifications/webhook-dialog";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { EmptyState } from "@/components/ui/empty-state";
import { listWebhooks, recentDeliveries } from "@/lib/access/notifications/webhooks";
import { listAppNames } from "@/lib/admin/people/grants";
import { orRefusalPage, pageContext } from "@/lib/server/routes/page";

export const metadata: Metadata = { title: "Webhooks" };

export default async function WebhooksPage(): Promise<ReactNode> {
  const context = await pageContext();
  const webhooks = await orRefusalPage(listWebhooks(context));
  const apps = await listAppNames(context);
  const deliveries = await Promise.all(webhooks.map(({ id }) => recentDeliveries(context, id)));
  return (
    <div className="space-y-4">
      <div className="flex flex-wrap items-center justify-between gap-3">
        <p className="min-w-0 flex-1 basis-64 text-fg-muted">
          Tell Slack or your own service about reviews, applies and unreviewed writes. No attribute value is sent,
          unless a failed apply’s masked error quotes one.
        </p>
        <WebhookDialog
          apps={apps}
          trigger={
            <Button variant="primary">
              <Plus /> Add a webhook
            </Button>
          }
        />
      </div>
      {webhooks.map((webhook, position) => (
        <WebhookCard key={webhook.id} webhook={webhook} apps={apps} deliveries={deliveries[position] ?? []} />
      ))}
      {webhooks.length === 0 && (
        <Card>
          <EmptyState icon={<Webhook />} title="No webhooks yet">
            Add one, so that reviewers hear when a plan is waiting for them.
          </EmptyState>
        </Card>
      )}
    </div>
  );
}
