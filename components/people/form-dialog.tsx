"use client";

import type { ComponentProps, ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Dialog, DialogClose } from "@/components/ui/dialog";
import { ActionForm } from "./action-form";

type FormDialogProps = Pick<ComponentProps<typeof ActionForm>, "act" | "submit" | "variant" | "children"> & {
  title: string;
  description?: ReactNode;
  onClose: () => void;
};

/** Open while it is rendered. `act` closes it, or replaces it with what it made. */
export function FormDialog({ title, description, onClose, ...form }: FormDialogProps): ReactNode {
  return (
    <Dialog open title={title} description={description} onOpenChange={onClose}>
      <ActionForm
        {...form}
        cancel={
          <DialogClose>
            <Button>Cancel</Button>
          </DialogClose>
        }
      />
    </Dialog>
  );
}
