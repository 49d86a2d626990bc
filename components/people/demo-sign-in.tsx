"use client";

import { ChevronRight, Eye, type LucideIcon, MessageSquareCheck, Settings, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { Callout } from "@/components/ui/callout";
import { Link } from "@/components/ui/link";
import { useAction } from "@/components/ui/use-action";
import { useHydrated } from "@/components/ui/use-hydrated";
import { type Role, roles } from "@/lib/core/permissions/access";
import { signIn } from "./sign-in-forms";
import { roleWords } from "./words";

const icons: Record<Role, LucideIcon> = { viewer: Eye, reviewer: MessageSquareCheck, operator: Undo2, admin: Settings };

export function DemoSignIn({ next }: { next: string }): ReactNode {
  const { run, pending, error } = useAction((role: Role) => signIn("demo", { role }, next), { refresh: false });
  const hydrated = useHydrated();
  return (
    <div className="space-y-2">
      {roles.map((role) => {
        const Icon = icons[role];
        return (
          <button
            key={role}
            type="button"
            disabled={pending || !hydrated}
            onClick={() => run(role)}
            className="flex w-full items-center gap-3 rounded-lg border border-line-strong p-3 text-left transition hover:border-accent hover:bg-subtle disabled:cursor-wait"
          >
            <span className="grid size-9 shrink-0 place-items-center rounded-md bg-accent-soft text-accent">
              <Icon aria-hidden className="size-4.5" />
            </span>
            <span className="min-w-0 flex-1">
              <span className="block font-semibold">Sign in as {role}</span>
              <span className="block text-fg-muted text-xs">{roleWords[role].can}</span>
            </span>
            <ChevronRight aria-hidden className="size-4 shrink-0 text-fg-subtle" />
          </button>
        );
      })}
      {error && <Callout tone="danger">{error}</Callout>}
      <p className="pt-2 text-center text-fg-subtle text-xs">
        <Link href={`/sign-in?password&next=${encodeURIComponent(next)}`} className="underline hover:text-fg">
          Use an email and password
        </Link>
      </p>
    </div>
  );
}
