"use client";

import { type ReactNode, useState } from "react";
import { FormDialog } from "@/components/people/form-dialog";
import { api } from "@/components/ui/api";
import { Field } from "@/components/ui/field";
import { Input } from "@/components/ui/input";
import { Select } from "@/components/ui/select";
import { type ForgeKind, forgeKinds, forgeNames } from "@/lib/core/repository/kinds";
import type { ForgeJson } from "@/lib/review/forges/json";
import { forgeHelp } from "./words";

interface DialogProps {
  onClose: () => void;
  /** Runs before it closes. */
  onSaved: (id: string) => Promise<unknown>;
}

function TokenField({ kind }: { kind: ForgeKind }): ReactNode {
  return (
    <Field label="Token" hint={`${forgeHelp[kind].token} It is stored encrypted, and never shown again.`}>
      <Input name="token" type="password" required autoComplete="new-password" />
    </Field>
  );
}

export function ConnectDialog({ onClose, onSaved }: DialogProps): ReactNode {
  const [kind, setKind] = useState<ForgeKind>("github");
  async function connect(form: FormData): Promise<void> {
    const { id } = await api<ForgeJson>("/forges", { method: "POST", body: Object.fromEntries(form) });
    await onSaved(id);
    onClose();
  }
  return (
    <FormDialog title="Connect a forge" submit="Connect" act={connect} onClose={onClose}>
      <Field label="Kind">
        <Select name="kind" value={kind} onChange={(event) => setKind(event.target.value as ForgeKind)}>
          {forgeKinds.map((value) => (
            <option key={value} value={value}>
              {forgeNames[value]}
            </option>
          ))}
        </Select>
      </Field>
      <Field label="Address" hint="As you open it in a browser. The token is sent nowhere else.">
        <Input name="url" type="url" required autoComplete="off" placeholder={forgeHelp[kind].example} />
      </Field>
      <TokenField kind={kind} />
    </FormDialog>
  );
}

export function TokenDialog({ forge, onClose, onSaved }: DialogProps & { forge: ForgeJson }): ReactNode {
  async function replace(form: FormData): Promise<void> {
    await api(`/forges/${forge.id}`, { method: "PATCH", body: Object.fromEntries(form) });
    await onSaved(forge.id);
    onClose();
  }
  return (
    <FormDialog title="Replace the token" description={forge.url} submit="Replace" act={replace} onClose={onClose}>
      <TokenField kind={forge.kind} />
    </FormDialog>
  );
}

export function RemoveDialog({ forge, onClose }: Pick<DialogProps, "onClose"> & { forge: ForgeJson }): ReactNode {
  const remove = (): Promise<void> => api(`/forges/${forge.id}`, { method: "DELETE" }).then(onClose);
  return (
    <FormDialog
      title="Remove this forge?"
      description={forge.url}
      submit="Remove forge"
      variant="danger"
      act={remove}
      onClose={onClose}
    >
      <p className="text-fg-muted">
        Its pull requests keep the status that they have now: a green one stays green, even if its approval stops
        counting. New ones get none, so a branch that requires it takes no more merges.
      </p>
    </FormDialog>
  );
}
