"use client";

import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { DialogClose } from "@/components/ui/dialog";
import { Field } from "@/components/ui/field";
import { Input } from "@/components/ui/input";
import { useAction } from "@/components/ui/use-action";

interface ReasonFormProps {
  verb: string;
  onSubmit: (reason: string) => Promise<void>;
}

export function ReasonForm({ verb, onSubmit }: ReasonFormProps): ReactNode {
  const [reason, setReason] = useState("");
  const { run, pending, error } = useAction(onSubmit, { refresh: false });
  return (
    <form
      className="space-y-4"
      onSubmit={(event) => {
        event.preventDefault();
        void run(reason);
      }}
    >
      <Field label="Reason" hint="The audit log shows it, with your name. Known secrets in it are masked.">
        <Input required maxLength={1000} value={reason} onChange={(event) => setReason(event.target.value)} />
      </Field>
      {error && <Callout tone="danger">{error}</Callout>}
      <div className="flex justify-end gap-2">
        <DialogClose>
          <Button>Cancel</Button>
        </DialogClose>
        <Button type="submit" variant="primary" pending={pending} disabled={reason.trim() === ""}>
          {verb}
        </Button>
      </div>
    </form>
  );
}
