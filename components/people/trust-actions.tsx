"use client";

import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { useEdit } from "@/components/ui/use-edit";
import { useOpener } from "@/components/ui/use-opener";
import type { TrustJson } from "@/lib/access/ci/json";
import type { AppName } from "@/lib/core/permissions/access";
import { FormDialog } from "./form-dialog";
import { useReadOnly } from "./read-only";
import { IdentityFields, readIdentity, readTerms, type Terms, TermsFields } from "./trust-fields";

interface TrustProps {
  /** Without one, it adds a repository. */
  trust?: TrustJson;
  apps: AppName[];
}

const usualTerms: Terms = { name: "", pattern: "", scopes: ["view", "plan:submit", "plan:apply"], applyRef: "main" };
const labels = { name: "Name", pattern: "Apps", scopes: "What its jobs may do", applyRef: "Apply only from" };

function TrustDialog({ trust, apps, onClose }: TrustProps & { onClose(): void }): ReactNode {
  const { loaded, save, notice } = useEdit<Terms>(trust ?? usualTerms, labels);
  const send = (fields: FormData): Promise<unknown> =>
    trust
      ? save(readTerms(fields), (body) => api(`/trusted-repositories/${trust.id}`, { method: "PATCH", body }))
      : api("/trusted-repositories", { body: { ...readIdentity(fields), ...readTerms(fields) } });
  return (
    <FormDialog
      title={trust ? `Edit ${trust.name}` : "Trust a repository"}
      description={trust ? "It applies at once, to running jobs too." : "Anyone who can push to it gets these rights."}
      submit="Save"
      act={(fields) => send(fields).then(onClose)}
      onClose={onClose}
    >
      {!trust && <IdentityFields />}
      <TermsFields terms={loaded} apps={apps} />
      {notice}
    </FormDialog>
  );
}

export function TrustButton({ trust, apps }: TrustProps): ReactNode {
  const [open, setOpen] = useState(false);
  const opens = { ref: useOpener(open), onClick: () => setOpen(true) };
  if (useReadOnly()) return null;
  return (
    <>
      {trust ? (
        <Button size="sm" aria-label={`Edit ${trust.name}`} {...opens}>
          Edit
        </Button>
      ) : (
        <Button variant="primary" {...opens}>
          <Plus aria-hidden /> Trust a repository
        </Button>
      )}
      {open && <TrustDialog trust={trust} apps={apps} onClose={() => setOpen(false)} />}
    </>
  );
}
