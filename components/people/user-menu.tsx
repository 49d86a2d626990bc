"use client";

import { ChevronDown, Keyboard, LogOut, ScrollText, UserRound } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "@/components/ui/api";
import { Avatar } from "@/components/ui/avatar";
import { Dialog } from "@/components/ui/dialog";
import { Menu, MenuItem, MenuLabel, MenuSeparator } from "@/components/ui/menu";
import { showShortcutHelp } from "@/components/ui/shortcut-help";
import { useAction } from "@/components/ui/use-action";
import type { Actor } from "@/lib/core/permissions/access";
import { roleWords } from "./words";

async function signOut(): Promise<void> {
  await api("/api/auth/sign-out", { method: "POST" });
  location.assign("/sign-in");
}

export function UserMenu({ actor }: { actor: Actor }): ReactNode {
  const { run, error, reset } = useAction(signOut, { refresh: false });
  return (
    <>
      <Menu
        trigger={
          <button
            type="button"
            aria-label={`Account menu for ${actor.displayName}`}
            className="flex h-8 items-center gap-1 rounded-md px-1 hover:bg-muted"
          >
            <Avatar name={actor.displayName} />
            <ChevronDown aria-hidden className="size-3.5 text-fg-subtle" />
          </button>
        }
      >
        <MenuLabel>
          <span className="block max-w-60 truncate font-medium text-fg text-sm">{actor.displayName}</span>
          <span className="block max-w-60 truncate">{actor.name}</span>
          {actor.role ? roleWords[actor.role].label : "Access by app"}
        </MenuLabel>
        <MenuSeparator />
        <MenuItem href="/account">
          <UserRound /> Account
        </MenuItem>
        <MenuItem href={`/audit/people/${actor.id}`}>
          <ScrollText /> Your activity
        </MenuItem>
        <MenuItem onSelect={showShortcutHelp}>
          <Keyboard /> Keyboard shortcuts
        </MenuItem>
        <MenuSeparator />
        <MenuItem onSelect={() => run()}>
          <LogOut /> Sign out
        </MenuItem>
      </Menu>
      <Dialog title="You are still signed in" description={error} open={error !== undefined} onOpenChange={reset} />
    </>
  );
}
