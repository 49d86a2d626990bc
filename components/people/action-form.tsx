"use client";

import type { ReactNode } from "react";
import { Button, type ButtonLook } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { useAction } from "@/components/ui/use-action";
import { useHydrated } from "@/components/ui/use-hydrated";

interface ActionFormProps {
  /** Gets the named fields. What was typed stays when it fails. */
  act: (fields: FormData) => Promise<unknown>;
  submit: string;
  variant?: ButtonLook["variant"];
  /** For forms that leave the page: the button is full width, and the page is not refreshed. */
  leaves?: boolean;
  /** Shown before the submit button. */
  cancel?: ReactNode;
  disabled?: boolean;
  children?: ReactNode;
}

export function ActionForm({
  act,
  submit,
  variant = "primary",
  leaves,
  cancel,
  disabled,
  children,
}: ActionFormProps): ReactNode {
  const { run, pending, error } = useAction(act, { refresh: !leaves });
  const hydrated = useHydrated();
  return (
    <form
      method="post"
      className="space-y-4"
      onSubmit={(event) => {
        event.preventDefault();
        run(new FormData(event.currentTarget));
      }}
    >
      {children}
      {error && <Callout tone="danger">{error}</Callout>}
      <div className="flex flex-wrap justify-end gap-2">
        {cancel}
        <Button
          type="submit"
          variant={variant}
          pending={pending}
          disabled={disabled || !hydrated}
          className={leaves ? "w-full" : undefined}
        >
          {submit}
        </Button>
      </div>
    </form>
  );
}
