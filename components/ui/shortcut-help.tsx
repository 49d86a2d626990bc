"use client";

import { type ReactNode, useState } from "react";
import { Checkbox } from "./checkbox";
import { Dialog } from "./dialog";
import { Kbd } from "./kbd";
import { activeShortcuts, areShortcutsEnabled, setShortcutsEnabled, useShortcuts } from "./use-shortcuts";

const OPEN_KEY = "?";

/** For a menu item or button that opens the dialog. */
export function showShortcutHelp(): void {
  activeShortcuts()
    .find(({ key }) => key === OPEN_KEY)
    ?.run();
}

function ShortcutList(): ReactNode {
  const modifier = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘ " : "Ctrl ";
  return (
    <>
      <dl className="mb-4 divide-y">
        {activeShortcuts().map(({ key, description }) => (
          <div key={key} className="flex items-center justify-between gap-4 py-1.5">
            <dt>{description}</dt>
            <dd>
              <Kbd>{key.replace("mod+", modifier)}</Kbd>
            </dd>
          </div>
        ))}
      </dl>
      <Checkbox
        label="Use single-key shortcuts in this browser"
        defaultChecked={areShortcutsEnabled()}
        onChange={(event) => setShortcutsEnabled(event.target.checked)}
      />
    </>
  );
}

export function ShortcutHelp(): ReactNode {
  const [open, setOpen] = useState(false);
  useShortcuts([{ key: OPEN_KEY, description: "Show keyboard shortcuts", run: () => setOpen(true) }]);
  return (
    <Dialog title="Keyboard shortcuts" open={open} onOpenChange={setOpen}>
      <ShortcutList />
    </Dialog>
  );
}
