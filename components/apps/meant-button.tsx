"use client";

import type { ReactNode } from "react";
import { DialogButton } from "@/components/people/dialog-button";
import { FormDialog } from "@/components/people/form-dialog";
import { api } from "@/components/ui/api";
import { Field } from "@/components/ui/field";
import { Input } from "@/components/ui/input";

interface MeantButtonProps {
  appId: string;
  label: string;
  headId: string | null;
}

export function MeantButton({ appId, label, headId }: MeantButtonProps): ReactNode {
  return (
    <DialogButton
      size="sm"
      dialog={(close) => (
        <FormDialog
          title={`Was ${label} deleted on purpose?`}
          description="This ends the alarm for everyone. If its resources still exist, no apply of this app will change or destroy them. Its history stays."
          submit="Yes, end the alarm"
          onClose={close}
          act={async (fields) => {
            const body = { reason: fields.get("reason"), expectedHead: headId };
            await api(`/apps/${appId}/deletion`, { method: "POST", body });
            close();
          }}
        >
          <Field label="Reason" hint="The audit log shows it, with your name. Known secrets in it are masked.">
            <Input name="reason" required maxLength={1000} />
          </Field>
        </FormDialog>
      )}
    >
      Deleted on purpose…
    </DialogButton>
  );
}
