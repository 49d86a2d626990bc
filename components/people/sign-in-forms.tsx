"use client";

import type { ReactNode } from "react";
import { api } from "@/components/ui/api";
import { Field } from "@/components/ui/field";
import { Input } from "@/components/ui/input";
import { ActionForm } from "./action-form";

/** A browser keeps a link's fragment across the redirect to this page, but never tells the server. */
function withFragment(next: string): string {
  return next.includes("#") ? next : next + location.hash;
}

/** Loads the next page afresh, so that nothing cached for the previous person is shown. */
export async function signIn(method: "email" | "demo" | "link", body: unknown, next: string): Promise<void> {
  await api(`/api/auth/sign-in/${method}`, { body });
  location.replace(withFragment(next));
}

export function PasswordSignIn({ next, primary }: { next: string; primary: boolean }): ReactNode {
  return (
    <ActionForm
      leaves
      submit="Sign in"
      variant={primary ? "primary" : "secondary"}
      act={(fields) => signIn("email", Object.fromEntries(fields), next)}
    >
      <Field label="Email">
        <Input name="email" type="email" autoComplete="username" required autoFocus={primary} />
      </Field>
      <Field label="Password">
        <Input name="password" type="password" autoComplete="current-password" required />
      </Field>
    </ActionForm>
  );
}

export function SingleSignOn({ name, next }: { name: string; next: string }): ReactNode {
  async function start(): Promise<void> {
    const { url } = await api<{ url: string }>("/api/auth/sign-in/sso", { body: { next: withFragment(next) } });
    location.assign(url);
  }
  return <ActionForm leaves submit={`Continue with ${name}`} act={start} />;
}
