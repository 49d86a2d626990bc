"use client";

import { type ReactNode, useState } from "react";
import { api } from "@/components/ui/api";
import { Callout } from "@/components/ui/callout";
import { Field } from "@/components/ui/field";
import { Input } from "@/components/ui/input";
import { ActionForm } from "./action-form";
import { NewPasswordField } from "./new-password-field";

export function ChangePassword({ email }: { email: string }): ReactNode {
  const [changed, setChanged] = useState(false);
  if (changed) {
    return (
      <div role="status">
        <Callout tone="success">Your password is changed, and your other sessions have ended.</Callout>
      </div>
    );
  }
  return (
    <ActionForm
      submit="Change password"
      act={(fields) => api("/me/password", { body: Object.fromEntries(fields) }).then(() => setChanged(true))}
    >
      {/* Tells a password manager which entry to update. */}
      <input hidden readOnly autoComplete="username" value={email} />
      <div className="grid gap-4 sm:grid-cols-2">
        <Field label="Current password">
          <Input name="currentPassword" type="password" autoComplete="current-password" required />
        </Field>
        <NewPasswordField name="newPassword" label="New password" />
      </div>
    </ActionForm>
  );
}

export function SignOutElsewhere(): ReactNode {
  return (
    <ActionForm
      submit="Sign out everywhere else"
      variant="secondary"
      act={() => api("/me/sessions", { method: "DELETE" })}
    />
  );
}
