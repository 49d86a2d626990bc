"use client";

import type { ReactNode } from "react";
import { DialogButton } from "@/components/people/dialog-button";
import { FormDialog } from "@/components/people/form-dialog";
import { api } from "@/components/ui/api";
import { Callout } from "@/components/ui/callout";
import { Checkbox } from "@/components/ui/checkbox";
import { Field } from "@/components/ui/field";
import { Input } from "@/components/ui/input";
import type { Way } from "@/lib/writes/recovery/model";

interface RecoverButtonProps {
  writeId: string;
  way: Way;
  expectedHead: string | null;
  label: string;
  consequence: string;
  /** The addresses whose present objects Terraform would lose track of, in words. */
  forgotten: string | null;
  primary: boolean;
}

export function RecoverButton({
  writeId,
  way,
  expectedHead,
  label,
  consequence,
  forgotten,
  primary,
}: RecoverButtonProps): ReactNode {
  return (
    <DialogButton
      size="sm"
      variant={primary ? "primary" : undefined}
      dialog={(close) => (
        <FormDialog
          title={label}
          description={consequence}
          submit="Write the state"
          variant={forgotten ? "danger" : "primary"}
          onClose={close}
          act={async (fields) => {
            const body = { way, expectedHead, reason: fields.get("reason"), forget: fields.has("forget") };
            await api(`/refused-writes/${writeId}/recover`, { body });
            close();
          }}
        >
          {forgotten && (
            <Callout tone="warning" title="Terraform will lose track of what is now at">
              <p className="font-mono text-xs">{forgotten}</p>
              <Checkbox required name="forget" label="They were destroyed, or I will restore them from History" />
            </Callout>
          )}
          <Field label="Reason" hint="History and the audit log show it, with your name.">
            <Input name="reason" required maxLength={1000} />
          </Field>
        </FormDialog>
      )}
    >
      {label}…
    </DialogButton>
  );
}
