"use client";

import { type ReactNode, useState } from "react";
import { Checkbox } from "@/components/ui/checkbox";
import { Field } from "@/components/ui/field";
import { Input } from "@/components/ui/input";

export function NewPasswordField({ name, label }: { name: string; label: string }): ReactNode {
  const [shown, setShown] = useState(false);
  return (
    <div className="space-y-1">
      <Field label={label}>
        <Input
          name={name}
          type={shown ? "text" : "password"}
          autoComplete="new-password"
          minLength={8}
          maxLength={128}
          required
        />
      </Field>
      <div className="flex items-center justify-between gap-3 text-fg-subtle text-xs">
        <p>8 characters or more.</p>
        <Checkbox label="Show" checked={shown} onChange={(event) => setShown(event.target.checked)} />
      </div>
    </div>
  );
}
