"use client";

import { type ComponentProps, type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { useOpener } from "@/components/ui/use-opener";
import { useReadOnly } from "./read-only";

type DialogButtonProps = Omit<ComponentProps<typeof Button>, "onClick" | "ref"> & {
  /** Rendered only while it is open. */
  dialog(close: () => void): ReactNode;
};

/** It takes the focus back when its dialog closes. */
export function DialogButton({ dialog, ...button }: DialogButtonProps): ReactNode {
  const [open, setOpen] = useState(false);
  const opener = useOpener(open);
  if (useReadOnly()) return null;
  return (
    <>
      <Button {...button} ref={opener} onClick={() => setOpen(true)} />
      {open && dialog(() => setOpen(false))}
    </>
  );
}
