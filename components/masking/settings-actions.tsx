"use client";

import { Upload } from "lucide-react";
import { type ReactNode, useState } from "react";
import { DeleteButton } from "@/components/people/delete-button";
import { FormDialog } from "@/components/people/form-dialog";
import { api } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { CodeBlock } from "@/components/ui/code-block";
import { Field } from "@/components/ui/field";
import { useOpener } from "@/components/ui/use-opener";

export function UploadSchemaButton(): ReactNode {
  const [open, setOpen] = useState(false);
  const opener = useOpener(open);
  const close = (): void => setOpen(false);
  return (
    <>
      <Button variant="primary" ref={opener} onClick={() => setOpen(true)}>
        <Upload aria-hidden /> Upload a schema
      </Button>
      {open && (
        <FormDialog
          title="Upload a provider schema"
          description="Run this in an initialised configuration that uses the provider. With OpenTofu, write tofu."
          submit="Upload"
          act={(fields) => api("/masking/schemas", { body: fields.get("file") }).then(close)}
          onClose={close}
        >
          <CodeBlock code="terraform providers schema -json > schema.json" label="Copy the command" />
          <Field
            label="Schema file"
            hint="Each provider in it replaces the one uploaded under the same address. Apps that hold its resources are masked again."
          >
            <input
              type="file"
              name="file"
              accept=".json,application/json"
              required
              className="min-w-0 max-w-full text-fg-muted file:mr-3 file:h-8 file:rounded-md file:border file:border-line-strong file:bg-surface file:px-3 file:font-medium file:text-fg"
            />
          </Field>
        </FormDialog>
      )}
    </>
  );
}

interface RemoveButtonProps {
  /** Under `/masking`. */
  route: string;
  noun: "rule" | "schema";
  label: string;
  consequence: string;
}

export function RemoveButton({ route, noun, label, consequence }: RemoveButtonProps): ReactNode {
  return (
    <DeleteButton
      path={`/masking/${route}`}
      of={label}
      title={`Remove this ${noun}?`}
      description={<span className="wrap-anywhere font-mono text-xs">{label}</span>}
    >
      <p>{consequence}</p>
    </DeleteButton>
  );
}
