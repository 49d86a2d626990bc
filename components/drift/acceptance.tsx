"use client";

import type { ReactNode } from "react";
import { DeleteButton } from "@/components/people/delete-button";
import { DialogButton } from "@/components/people/dialog-button";
import { FormDialog } from "@/components/people/form-dialog";
import { api } from "@/components/ui/api";
import { Callout } from "@/components/ui/callout";
import { Field } from "@/components/ui/field";
import { Input } from "@/components/ui/input";
import { Textarea } from "@/components/ui/textarea";
import { Time } from "@/components/ui/time";
import type { AttributeJson } from "@/lib/review/drift/json";
import { LONGEST_ACCEPTANCE_DAYS } from "@/lib/review/drift/model";
import { attributeName } from "./words";

const USUAL_DAYS = 7;

export interface Rights {
  appId: string;
  mayAccept: boolean;
}

type AttributeProps = Rights & { attribute: AttributeJson };

/** In the reader's zone, as a date field takes it. */
function dayIn(days: number): string {
  const now = new Date();
  return new Date(Date.UTC(now.getFullYear(), now.getMonth(), now.getDate() + days)).toISOString().slice(0, 10);
}

function AcceptDialog({ appId, attribute, close }: AttributeProps & { close(): void }): ReactNode {
  function accept(fields: FormData): Promise<unknown> {
    const until = new Date(`${fields.get("until")}T23:59:59`).toISOString();
    return api(`/apps/${appId}/drift/acceptances`, {
      body: { attribute: attribute.id, reason: fields.get("reason"), until },
    });
  }
  return (
    <FormDialog
      title="Accept this drift"
      description={`It stops counting until the end date. If ${attribute.label || "the object"} changes again, it counts at once.`}
      submit="Accept"
      act={(fields) => accept(fields).then(close)}
      onClose={close}
    >
      <p className="wrap-anywhere font-mono text-xs">
        {attribute.address} {attribute.label && <span className="text-fg-muted">› {attribute.label}</span>}
      </p>
      {attribute.severity === "high" && (
        <Callout tone="warning">It has a high finding, which will no longer be shown.</Callout>
      )}
      <Field label="Reason" hint="It goes into the audit log, with your name.">
        <Textarea
          name="reason"
          required
          autoFocus
          rows={3}
          maxLength={2000}
          defaultValue={attribute.acceptance?.reason}
        />
      </Field>
      <Field label="Until the end of" hint="The next apply may still undo it: this changes nothing in Terraform.">
        <Input
          name="until"
          type="date"
          required
          min={dayIn(0)}
          max={dayIn(LONGEST_ACCEPTANCE_DAYS - 1)}
          defaultValue={dayIn(USUAL_DAYS)}
        />
      </Field>
    </FormDialog>
  );
}

export function AcceptanceButtons(props: AttributeProps): ReactNode {
  const { appId, mayAccept, attribute } = props;
  if (!mayAccept) return null;
  const name = `${attributeName(attribute)} of ${attribute.address}`;
  const verb = attribute.acceptance ? "Change" : "Accept";
  return (
    <div className="ml-auto flex gap-1.5 print:hidden">
      <DialogButton
        size="sm"
        aria-label={`${verb} ${name}`}
        dialog={(close) => <AcceptDialog {...props} close={close} />}
      >
        {verb}
      </DialogButton>
      {attribute.acceptance && (
        <DeleteButton
          path={`/apps/${appId}/drift/acceptances/${attribute.id}`}
          verb="Withdraw"
          of={name}
          title="Withdraw this acceptance"
          description="The drift counts again at once."
        />
      )}
    </div>
  );
}

export function AcceptanceNote({ attribute: { acceptance, since } }: { attribute: AttributeJson }): ReactNode {
  if (!acceptance)
    return (
      <span className="text-fg-subtle">
        First found <Time value={since} />
      </span>
    );
  return (
    <span className="text-fg-muted">
      <span className="font-medium text-success">Accepted</span> until <Time value={acceptance.until} absolute /> by{" "}
      {acceptance.by}: <span className="whitespace-pre-line text-fg">{acceptance.reason}</span>
    </span>
  );
}
