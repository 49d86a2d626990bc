"use client";

import { type ReactNode, useState } from "react";
import { api } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Field } from "@/components/ui/field";
import { Select } from "@/components/ui/select";
import { useAction } from "@/components/ui/use-action";
import { useOpener } from "@/components/ui/use-opener";
import type { PersonJson } from "@/lib/admin/people/directory";
import type { Page } from "@/lib/platform/http/paging";
import { FormDialog } from "./form-dialog";

async function everyone(cursor?: string): Promise<PersonJson[]> {
  const query = new URLSearchParams({ limit: "1000", ...(cursor && { cursor }) });
  const { items, next } = await api<Page<PersonJson>>(`/users?${query}`);
  return next ? [...items, ...(await everyone(next))] : items;
}

/** Lets an admin give an address or login that matches no account to the person whose it is. */
export function IdentifyAuthor({ alias, onDone }: { alias: string; onDone(): Promise<void> }): ReactNode {
  const [people, setPeople] = useState<PersonJson[]>();
  const opener = useOpener(people !== undefined);
  const opening = useAction(() => everyone().then(setPeople), { refresh: false });
  const close = (): void => setPeople(undefined);

  async function identify(fields: FormData): Promise<void> {
    await api(`/users/${fields.get("userId")}/aliases`, { body: { alias } });
    await onDone();
    close();
  }

  return (
    <>
      <Button size="sm" ref={opener} pending={opening.pending} onClick={() => opening.run()}>
        Say who this is
      </Button>
      {opening.error && <Callout tone="danger">{opening.error}</Callout>}
      {people && (
        <FormDialog
          title="Who is this author?"
          description={
            <span className="wrap-anywhere">
              They can then approve no plan by {alias}, and approvals that they have given to open ones stop counting.
              You can undo it under Settings, People.
            </span>
          }
          submit="Save"
          act={identify}
          onClose={close}
        >
          <Field label="Person">
            <Select name="userId" required defaultValue="">
              <option value="" disabled>
                Choose…
              </option>
              {people.map(({ id, name, email }) => (
                <option key={id} value={id}>{`${name} (${email})`}</option>
              ))}
            </Select>
          </Field>
        </FormDialog>
      )}
    </>
  );
}
