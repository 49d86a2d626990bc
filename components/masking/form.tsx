import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { DialogClose } from "@/components/ui/dialog";
import type { Candidate } from "./candidates";

export interface ControlFormProps {
  appId: string;
  candidate: Candidate;
  onSent: () => void;
}

export const cancel: ReactNode = (
  <DialogClose>
    <Button>Cancel</Button>
  </DialogClose>
);
