"use client";

import { clsx } from "clsx";
import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import type { KeyboardEventHandler, ReactElement, ReactNode } from "react";
import { Button } from "./button";

interface DialogProps {
  title: ReactNode;
  description?: ReactNode;
  /** The button that opens it. Without one, control it with `open` and `onOpenChange`. */
  trigger?: ReactElement;
  open?: boolean;
  onOpenChange?: (open: boolean) => void;
  wide?: boolean;
  /** It shows what cannot be shown again, so only its buttons close it, and no stray click or Escape. */
  irreplaceable?: boolean;
  onKeyDown?: KeyboardEventHandler;
  footer?: ReactNode;
  children?: ReactNode;
}

function stayOpen(event: Event): void {
  event.preventDefault();
}

export function Dialog({
  title,
  description,
  trigger,
  open,
  onOpenChange,
  wide,
  irreplaceable,
  onKeyDown,
  footer,
  children,
}: DialogProps): ReactNode {
  if (!trigger && !open) return null;
  return (
    <Radix.Root open={open} onOpenChange={onOpenChange}>
      {trigger && <Radix.Trigger asChild>{trigger}</Radix.Trigger>}
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-50 flex items-start justify-center overflow-y-auto bg-black/50 p-3 sm:py-[10vh]">
          <Radix.Content
            {...(!description && { "aria-describedby": undefined })}
            onKeyDown={onKeyDown}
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
