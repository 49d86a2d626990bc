"use client";

import { useQueryClient } from "@tanstack/react-query";
import { clsx } from "clsx";
import {
  AtSign,
  BellOff,
  Check,
  CheckCheck,
  CircleX,
  Eye,
  FileDiff,
  History,
  type LucideIcon,
  Mail,
  MailOpen,
  Radar,
  Reply,
  ShieldCheck,
  Undo2,
} from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { COUNT_PATH } from "@/components/shell/notification-bell";
import { usePolled } from "@/components/shell/use-polled";
import { api } from "@/components/ui/api";
import { type Tone, toneClasses } from "@/components/ui/badge";
import { Button, ButtonLink } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Card } from "@/components/ui/card";
import { EmptyState } from "@/components/ui/empty-state";
import { Link } from "@/components/ui/link";
import { PageHeader } from "@/components/ui/page-header";
import { Tabs } from "@/components/ui/tabs";
import { Time } from "@/components/ui/time";
import { useAction } from "@/components/ui/use-action";
import type { NotificationKind, ToldVerdict } from "@/lib/access/inbox/kinds";
import { appLabel } from "@/lib/core/terraform/workspace";
import { listed } from "@/lib/core/text/words";
import type { NotificationJson, UnreadCount } from "@/lib/insight/inbox/json";

const looks: Record<Exclude<NotificationKind, "verdict"> | ToldVerdict, [LucideIcon, Tone]> = {
  request: [Eye, "accent"],
  needed: [ShieldCheck, "warning"],
  owned: [Eye, "neutral"],
  mention: [AtSign, "accent"],
  reply: [Reply, "neutral"],
  approve: [Check, "success"],
  "request-changes": [FileDiff, "danger"],
  withdrawn: [Undo2, "neutral"],
  "apply-failed": [CircleX, "danger"],
  drift: [Radar, "warning"],
  stale: [History, "warning"],
};

function Row({ item, onMark }: { item: NotificationJson; onMark(read: boolean, leaving?: boolean): void }): ReactNode {
  const { kind, verdict, read, actor, text, title, apps, path, excerpt, redacted, at } = item;
  const [Icon, tone] = looks[kind === "verdict" ? (verdict ?? "withdrawn") : kind];
  const toggle = read ? "Mark as unread" : "Mark as read";
  const opened = (): void => void (read || onMark(true, true));
  return (
    <li
      className={clsx(
        "relative flex items-start gap-3 px-4 py-3 hover:bg-subtle",
        !read && "shadow-[inset_3px_0_var(--color-accent)]",
      )}
    >
      <span
        className={clsx("grid size-6 shrink-0 place-items-center rounded-full", toneClasses[read ? "neutral" : tone])}
      >
        <Icon aria-hidden className="size-3.5" />
      </span>
      <div className="wrap-anywhere min-w-0 flex-1 space-y-0.5">
        <Link
          href={path}
          onClick={opened}
          onAuxClick={opened}
          className={clsx("leading-6 after:absolute after:inset-0", read && "text-fg-muted")}
        >
          {!read && <span className="sr-only">Unread: </span>}
          {actor && <span className={read ? "font-medium" : "font-semibold"}>{actor} </span>}
          {text} <span className={read ? "font-medium" : "font-semibold"}>{title}</span>
        </Link>
        {excerpt && <p className="line-clamp-2 text-fg-muted">{excerpt}</p>}
        {redacted && <p className="text-fg-subtle italic">The text has been redacted.</p>}
        <p className="text-fg-subtle text-xs">
          {listed(apps.map(appLabel), 3)} · <Time value={at} />
        </p>
      </div>
      <Button
        variant="ghost"
        size="icon"
        aria-label={toggle}
        title={toggle}
        className="relative"
        onClick={() => onMark(!read)}
      >
        {read ? <Mail /> : <MailOpen />}
      </Button>
    </li>
  );
}

interface InboxProps {
  items: NotificationJson[];
  count: UnreadCount;
  onlyUnread: boolean;
  /** Of the newest, on whichever page it is. "Mark all" goes no further. */
  newestAt?: string;
  olderHref?: string;
}

export function Inbox({ items, count, onlyUnread, newestAt, olderHref }: InboxProps): ReactNode {
  const client = useQueryClient();
  usePolled(COUNT_PATH, count);
  useEffect(() => void client.setQueryData([COUNT_PATH], count), [client, count]);
  const send = async (body: object): Promise<unknown> =>
    client.setQueryData([COUNT_PATH], await api("/me/notifications", { method: "PATCH", body }));
  const mark = useAction(send);
  // A refresh could overtake the navigation.
  const markAndLeave = useAction(send, { refresh: false });
  return (
    <div className="mx-auto max-w-3xl">
      <PageHeader
        title="Notifications"
        actions={
          <>
            <ButtonLink href="/account#mail" variant="ghost">
              Mail settings
            </ButtonLink>
            <Button disabled={count.unread === 0} onClick={() => mark.run({ until: newestAt })}>
              <CheckCheck aria-hidden /> Mark all as read
            </Button>
          </>
        }
      />
      <Tabs
        label="Notifications"
        className="-mt-3 mb-4"
        tabs={[
          { label: "All", href: "/notifications", active: !onlyUnread },
          {
            label: "Unread",
            href: "/notifications?unread=true",
            active: onlyUnread,
            count: count.unread < 100 ? count.unread : undefined,
          },
        ]}
      />
      {mark.error && (
        <Callout tone="danger" className="mb-4">
          {mark.error}
        </Callout>
      )}
      <Card>
        {items.length > 0 ? (
          <ul aria-label="Your notifications" className="divide-y">
            {items.map((item) => (
              <Row
                key={item.id}
                item={item}
                onMark={(read, leaving) => (leaving ? markAndLeave : mark).run({ ids: [item.id], read })}
              />
            ))}
          </ul>
        ) : (
          <EmptyState icon={<BellOff />} title={onlyUnread ? "Nothing unread" : "No notifications"}>
            You are told here of requests for your review, mentions, replies, verdicts on your plans and your failed
            applies. Each is kept for 90 days.
          </EmptyState>
        )}
      </Card>
      {olderHref && (
        <ButtonLink href={olderHref} className="mt-4">
          Older
        </ButtonLink>
      )}
    </div>
  );
}
