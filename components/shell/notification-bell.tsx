"use client";

import { useQuery } from "@tanstack/react-query";
import { Bell } from "lucide-react";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { Link } from "@/components/ui/link";
import type { UnreadCount } from "@/lib/insight/inbox/json";

export const COUNT_PATH = "/me/notifications/count";
const COUNT_POLL_MS = 10_000;

export function NotificationBell(): ReactNode {
  const { data } = useQuery<UnreadCount>({
    queryKey: [COUNT_PATH],
    refetchInterval: COUNT_POLL_MS,
  });
  const unread = data?.unread ?? 0;
  const count = unread > 99 ? "99+" : unread;
  return (
    <Link
      href="/notifications"
      aria-label={unread > 0 ? `Notifications, ${count} unread` : "Notifications"}
      aria-current={usePathname() === "/notifications" ? "page" : undefined}
      className="relative grid size-8 shrink-0 place-items-center rounded-md text-fg-muted hover:bg-muted hover:text-fg aria-[current]:bg-muted aria-[current]:text-fg"
    >
      <Bell aria-hidden className="size-4" />
      {unread > 0 && (
        <span className="absolute -top-0.5 left-4 min-w-4 rounded-full bg-accent-solid px-1 text-center font-semibold text-[10px] text-on-solid tabular-nums leading-4">
          {count}
        </span>
      )}
    </Link>
  );
}
