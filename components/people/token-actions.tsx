"use client";

import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { useOpener } from "@/components/ui/use-opener";
import { FormDialog } from "./form-dialog";
import { useReadOnly } from "./read-only";
import { SecretDialog } from "./secret-dialog";
import { readTokenFields, TokenFields, type TokenFieldsProps } from "./token-fields";

export function NewTokenButton(props: TokenFieldsProps): ReactNode {
  const personal = "ownScopes" in props;
  const [open, setOpen] = useState(false);
  const [secret, setSecret] = useState<string>();
  const opener = useOpener(open || secret !== undefined);

  async function create(fields: FormData): Promise<void> {
    setSecret(
      (await api<{ token: string }>(personal ? "/me/tokens" : "/tokens", { body: readTokenFields(fields) })).token,
    );
    setOpen(false);
  }

  if (useReadOnly()) return null;
  return (
    <>
      <Button variant={personal ? undefined : "primary"} ref={opener} onClick={() => setOpen(true)}>
        <Plus /> New token
      </Button>
      {open && (
        <FormDialog
          title={personal ? "New personal token" : "New token"}
          description={
            personal ? "Whatever it does is done under your name. Keep it out of shared pipelines." : undefined
          }
          submit="Create token"
          act={create}
          onClose={() => setOpen(false)}
        >
          <TokenFields {...props} />
        </FormDialog>
      )}
      {secret && (
        <SecretDialog
          title="Copy your token now"
          description="Only its hash is stored, so it cannot be shown again."
          secret={secret}
          copyLabel="Copy token"
          onClose={() => setSecret(undefined)}
        >
          Set it as <code>STATEHOUSE_TOKEN</code> for the command, or as <code>TF_HTTP_PASSWORD</code> for the state
          backend.
        </SecretDialog>
      )}
    </>
  );
}
