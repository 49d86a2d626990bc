import type { ReactNode } from "react";
import { UserMenu } from "@/components/people/user-menu";
import { CommandPalette } from "@/components/search/command-palette";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { Logo } from "@/components/ui/logo";
import { type Actor, can } from "@/lib/core/permissions/access";
import { MainNav, type Section } from "./main-nav";
import { NotificationBell } from "./notification-bell";

const sections: Section[] = [
  { label: "Apps", href: "/", also: ["/apps"] },
  { label: "Plans", href: "/plans", also: ["/change-sets"] },
  { label: "Timeline", href: "/timeline" },
  { label: "Explore", href: "/estate", also: ["/search"] },
  { label: "Locks", href: "/locks" },
  { label: "Audit", href: "/audit" },
];

export function TopBar({ actor, demo }: { actor: Actor; demo: boolean }): ReactNode {
  return (
    <header className="border-b bg-surface print:hidden">
      <div className="mx-auto flex max-w-[1480px] flex-wrap items-center gap-x-5 px-4 sm:px-6">
        <Link href="/" aria-label="Statehouse" className="flex h-12 items-center gap-2">
          <Logo />
          {demo && <Badge tone="accent">Demo</Badge>}
        </Link>
        <MainNav sections={can(actor, "audit") ? [...sections, { label: "Settings", href: "/settings" }] : sections} />
        <div className="ml-auto flex items-center gap-2">
          <CommandPalette />
          <NotificationBell />
          <UserMenu actor={actor} />
        </div>
      </div>
    </header>
  );
}
