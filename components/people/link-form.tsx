"use client";

import type { ReactNode } from "react";
import { Field } from "@/components/ui/field";
import { Input } from "@/components/ui/input";
import { ActionForm } from "./action-form";
import { NewPasswordField } from "./new-password-field";
import { signIn } from "./sign-in-forms";

interface LinkFormProps {
  token: string;
  /** Of the account that the link is for. Without one, the form asks who the first admin is. */
  email: string | undefined;
  passwords: boolean;
  submit: string;
}

export function LinkForm({ token, email, passwords, submit }: LinkFormProps): ReactNode {
  return (
    <ActionForm leaves submit={submit} act={(fields) => signIn("link", { ...Object.fromEntries(fields), token }, "/")}>
      {!email && (
        <Field label="Name">
          <Input name="name" autoComplete="name" maxLength={200} required autoFocus />
        </Field>
      )}
      <Field label="Email">
        {email ? (
          <Input type="email" autoComplete="username" value={email} readOnly className="text-fg-muted" />
        ) : (
          <Input name="email" type="email" autoComplete="username" required />
        )}
      </Field>
      {passwords && <NewPasswordField name="password" label="Password" />}
    </ActionForm>
  );
}
