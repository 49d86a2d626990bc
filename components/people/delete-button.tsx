"use client";

import { type ReactNode, useState } from "react";
import { api } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { FormDialog } from "./form-dialog";
import { useOpener } from "./use-opener";

interface DeleteButtonProps {
  /** The route that takes the DELETE. */
  path: string;
  verb?: string;
  /** Tells this button from the others of its list, for screen readers. */
  of: string;
  title: string;
  description: ReactNode;
  children?: ReactNode;
}

/** Asks first. */
export function DeleteButton({ path, verb = "Remove", of, ...dialog }: DeleteButtonProps): ReactNode {
  const [open, setOpen] = useState(false);
  const opener = useOpener(open);
  const close = (): void => setOpen(false);
  return (
    <>
      <Button size="sm" aria-label={`${verb} ${of}`} ref={opener} onClick={() => setOpen(true)}>
        {verb}
      </Button>
      {open && (
        <FormDialog
          {...dialog}
          submit={verb}
          variant="danger"
          act={() => api(path, { method: "DELETE" }).then(close)}
          onClose={close}
        />
      )}
    </>
  );
}
