"use client";

import { type FormEvent, type ReactElement, type ReactNode, useState } from "react";
import { PatternMatches } from "@/components/people/pattern-matches";
import { api } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Checkbox } from "@/components/ui/checkbox";
import { Dialog, DialogClose } from "@/components/ui/dialog";
import { Field } from "@/components/ui/field";
import { Input } from "@/components/ui/input";
import { Select } from "@/components/ui/select";
import { useAction } from "@/components/ui/use-action";
import { useEdit } from "@/components/ui/use-edit";
import { eventLabels, notificationEvents } from "@/lib/access/notifications/events";
import type { WebhookJson } from "@/lib/access/notifications/webhooks";
import type { AppName } from "@/lib/core/permissions/access";
import { SECRET_TITLE, SigningSecret } from "./signing-secret";

interface Props {
  webhook?: WebhookJson;
  apps: AppName[];
}

function Fields({ webhook, apps }: Props): ReactNode {
  const [format, setFormat] = useState<string>(webhook?.format ?? "json");
  const [patterns, setPatterns] = useState(webhook?.appPattern ?? "*");
  const appsHint = ["", "*"].includes(patterns.trim()) ? (
    "Patterns, separated by commas. * matches any text in a name or key."
  ) : (
    <PatternMatches patterns={[patterns.trim()]} apps={apps} />
  );
  const becomesSigned = webhook?.format === "slack" && format === "json";
  const addressHint = webhook
    ? `Leave it empty to keep the address at ${webhook.host}.`
    : "Stored encrypted. Only its host is shown again.";
  return (
    <>
      <Field label="Name">
        <Input name="name" required maxLength={100} defaultValue={webhook?.name} placeholder="Platform channel" />
      </Field>
      <Field label="Address" hint={addressHint}>
        <Input name="url" type="url" required={!webhook} autoComplete="off" placeholder="https://" />
      </Field>
      <Field label="Format" hint={becomesSigned ? "Saving makes a signing secret, and shows it once." : undefined}>
        <Select name="format" value={format} onChange={(event) => setFormat(event.target.value)}>
          <option value="json">Signed JSON</option>
          <option value="slack">Slack</option>
        </Select>
      </Field>
      <Field label="Apps" hint={appsHint}>
        <Input
          name="appPattern"
          required
          value={patterns}
          onChange={(event) => setPatterns(event.target.value)}
          className="font-mono"
        />
      </Field>
      <fieldset>
        <legend className="mb-1 font-medium">Events</legend>
        <div className="grid grid-cols-2 gap-x-4">
          {notificationEvents.map((event) => (
            <Checkbox
              key={event}
              name="events"
              value={event}
              label={eventLabels[event]}
              defaultChecked={webhook?.events.includes(event) ?? true}
            />
          ))}
        </div>
      </fieldset>
    </>
  );
}

type Saved = WebhookJson & { secret?: string };

const LABELS = { name: "Name", host: "Address", format: "Format", appPattern: "Apps", events: "Events" };

function settingsIn(form: FormData): Partial<WebhookJson> {
  const [name, format, appPattern] = ["name", "format", "appPattern"].map((field) => String(form.get(field)).trim());
  return { name, format, appPattern, events: form.getAll("events") } as Partial<WebhookJson>;
}

interface FormProps extends Props {
  onSaved: (saved: Saved) => void;
}

function Form({
  webhook,
  apps,
  send,
  notice,
}: Props & { send: (form: FormData) => Promise<void>; notice?: ReactNode }): ReactNode {
  const save = useAction(send);

  function submit(event: FormEvent<HTMLFormElement>): void {
    event.preventDefault();
    void save.run(new FormData(event.currentTarget));
  }

  return (
    <form onSubmit={submit} className="space-y-4">
      <Fields webhook={webhook} apps={apps} />
      {notice}
      {save.error && <Callout tone="danger">{save.error}</Callout>}
      <div className="flex justify-end gap-2">
        <DialogClose>
          <Button>Cancel</Button>
        </DialogClose>
        <Button type="submit" variant="primary" pending={save.pending}>
          {webhook ? "Save" : "Add"}
        </Button>
      </div>
    </form>
  );
}

function AddForm({ apps, onSaved }: FormProps): ReactNode {
  async function send(form: FormData): Promise<void> {
    onSaved(await api<Saved>("/webhooks", { body: { ...settingsIn(form), url: form.get("url") } }));
  }
  return <Form apps={apps} send={send} />;
}

function EditForm({ webhook, apps, onSaved }: FormProps & { webhook: WebhookJson }): ReactNode {
  const { loaded, save, notice } = useEdit(webhook, LABELS);
  function send(form: FormData): Promise<void> {
    const url = form.get("url") || undefined;
    // The address cannot be read back, so its stamp stands for it among what is expected.
    return save({ ...settingsIn(form), urlStamp: url && "new" }, async ({ urlStamp: _url, ...edit }) => {
      onSaved(await api<Saved>(`/webhooks/${webhook.id}`, { method: "PATCH", body: { ...edit, url } }));
    });
  }
  return <Form webhook={loaded} apps={apps} send={send} notice={notice} />;
}

/** Adds a webhook, or changes the one given. */
export function WebhookDialog({ webhook, apps, trigger }: Props & { trigger: ReactElement }): ReactNode {
  const [open, setOpen] = useState(false);
  const [secret, setSecret] = useState<string>();

  function show(wanted: boolean): void {
    setOpen(wanted);
    setSecret(undefined);
  }

  function onSaved(saved: Saved): void {
    const made = saved.format === "json" ? saved.secret : undefined;
    setSecret(made);
    // It opens again if it was closed before the answer came.
    setOpen(Boolean(made));
  }

  const form = webhook ? (
    <EditForm webhook={webhook} apps={apps} onSaved={onSaved} />
  ) : (
    <AddForm apps={apps} onSaved={onSaved} />
  );
  const title = secret ? SECRET_TITLE : webhook ? `Edit ${webhook.name}` : "Add a webhook";
  return (
    <Dialog title={title} trigger={trigger} open={open} onOpenChange={show} irreplaceable={secret !== undefined}>
      {secret ? <SigningSecret secret={secret} /> : form}
    </Dialog>
  );
}
