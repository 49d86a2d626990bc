"use client";

import { clsx } from "clsx";
import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { type KeyboardEvent, type ReactElement, type ReactNode, useRef } from "react";
import { Button } from "./button";
import { isSendChord } from "./use-shortcuts";

interface DialogProps {
  title: ReactNode;
  description?: ReactNode;
  /** The button that opens it. Without one, control it with `open` and `onOpenChange`. */
  trigger?: ReactElement | false;
  open?: boolean;
  onOpenChange?: (open: boolean) => void;
  wide?: boolean;
  /** It shows what cannot be shown again, so only its buttons close it, and no stray click or Escape. */
  irreplaceable?: boolean;
  footer?: ReactNode;
  children?: ReactNode;
}

function stayOpen(event: Event): void {
  event.preventDefault();
}

/** It presses the button, so that a form that is not ready stays unsent. */
function submitOnChord(event: KeyboardEvent): void {
  if (!isSendChord(event) || event.defaultPrevented) return;
  event.preventDefault();
  event.currentTarget.querySelector<HTMLElement>("button[type=submit]")?.click();
}

export function Dialog({
  title,
  description,
  trigger,
  open,
  onOpenChange,
  wide,
  irreplaceable,
  footer,
  children,
}: DialogProps): ReactNode {
  const opener = useRef<Element>(null);

  /** Opened by a shortcut, it gives the focus back to the reader's place, and not to its button. */
  function returnFocus(event: Event): void {
    const { current } = opener;
    if (!(current instanceof HTMLElement && current.isConnected) || current === document.body) return;
    event.preventDefault();
    current.focus({ preventScroll: true });
  }

  if (!trigger && !open) return null;
  return (
    <Radix.Root open={open} onOpenChange={onOpenChange}>
      {trigger && <Radix.Trigger asChild>{trigger}</Radix.Trigger>}
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-50 flex items-start justify-center overflow-y-auto bg-black/50 p-3 sm:py-[10vh]">
          <Radix.Content
            {...(!description && { "aria-describedby": undefined })}
            onKeyDown={submitOnChord}
            onOpenAutoFocus={() => (opener.current = document.activeElement)}
            onCloseAutoFocus={returnFocus}
            {...(irreplaceable && { onInteractOutside: stayOpen, onEscapeKeyDown: stayOpen })}
            className={clsx(
              "relative w-full min-w-0 rounded-xl border bg-surface shadow-2xl outline-none",
              wide ? "max-w-5xl" : "max-w-lg",
            )}
          >
            <div className="space-y-1 px-5 pt-4 pr-12">
              <Radix.Title className="wrap-anywhere font-semibold text-base">{title}</Radix.Title>
              {description && (
                <Radix.Description className="wrap-anywhere text-fg-muted">{description}</Radix.Description>
              )}
            </div>
            <div className="px-5 pt-4 pb-5">{children}</div>
            {footer && <div className="flex flex-wrap justify-end gap-2 border-t px-5 py-3">{footer}</div>}
            <Radix.Close asChild>
              <Button variant="ghost" size="icon" aria-label="Close" className="absolute top-4 right-4">
                <X />
              </Button>
            </Radix.Close>
          </Radix.Content>
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  );
}

/** Makes its child button close the dialog. */
export function DialogClose({ children }: { children: ReactElement }): ReactNode {
  return <Radix.Close asChild>{children}</Radix.Close>;
}
