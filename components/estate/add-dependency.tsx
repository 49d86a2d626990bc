"use client";

import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { FormDialog } from "@/components/people/form-dialog";
import { api } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { Input } from "@/components/ui/input";
import { useOpener } from "@/components/ui/use-opener";

/** `apps` are their shown names. */
export function AddDependencyButton({ apps }: { apps: string[] }): ReactNode {
  const [open, setOpen] = useState(false);
  const opener = useOpener(open);
  const close = (): void => setOpen(false);
  const picker = (name: string, label: string): ReactNode => (
    <Field label={label}>
      <Input
        name={name}
        list="dependency-apps"
        required
        autoComplete="off"
        spellCheck={false}
        placeholder="Type part of an app's name"
      />
    </Field>
  );
  return (
    <>
      <Button ref={opener} onClick={() => setOpen(true)}>
        <Plus aria-hidden /> Add a dependency
      </Button>
      {open && (
        <FormDialog
          title="Add a dependency"
          description="A pull request's plans are applied in this order, and the later app's plans go stale when the earlier one's outputs change. It applies to open plans too."
          submit="Add"
          act={(fields) => api("/dependencies", { body: Object.fromEntries(fields) }).then(close)}
          onClose={close}
        >
          {picker("app", "Apply this app")}
          {picker("after", "After this one")}
          <datalist id="dependency-apps">
            {apps.map((label) => (
              <option key={label} value={label} />
            ))}
          </datalist>
        </FormDialog>
      )}
    </>
  );
}
