"use client";

import { Search } from "lucide-react";
import { Dialog } from "radix-ui";
import { type ReactNode, useState } from "react";
import { Kbd } from "@/components/ui/kbd";
import { useShortcuts } from "@/components/ui/use-shortcuts";
import { PaletteList } from "./palette-list";

export function CommandPalette(): ReactNode {
  const [open, setOpen] = useState(false);
  useShortcuts([{ key: "mod+k", description: "Jump to an app, resource or plan", run: () => setOpen(!open) }]);
  return (
    <Dialog.Root open={open} onOpenChange={setOpen}>
      <Dialog.Trigger
        aria-label="Search or jump to"
        aria-keyshortcuts="Control+K Meta+K"
        className="flex h-8 items-center gap-2 rounded-md border bg-subtle px-2 text-fg-subtle hover:border-line-strong hover:text-fg"
      >
        <Search aria-hidden className="size-4" />
        <span className="hidden pr-4 lg:inline">Search or jump to</span>
        <Kbd className="max-lg:hidden">Ctrl K</Kbd>
      </Dialog.Trigger>
      <Dialog.Portal>
        <Dialog.Overlay className="fixed inset-0 z-50 flex items-start justify-center bg-black/50 p-3 sm:pt-[12vh]">
          <Dialog.Content
            aria-describedby={undefined}
            className="w-full min-w-0 max-w-2xl overflow-clip rounded-xl border bg-surface shadow-2xl outline-none"
          >
            <Dialog.Title className="sr-only">Search or jump to</Dialog.Title>
            <PaletteList onLeave={() => setOpen(false)} />
          </Dialog.Content>
        </Dialog.Overlay>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
