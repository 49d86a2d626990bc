"use client";

import { type FormEvent, type ReactElement, type ReactNode, useState } from "react";
import { PatternMatches } from "@/components/people/pattern-matches";
import { api } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Checkbox } from "@/components/ui/checkbox";
import { CodeBlock } from "@/components/ui/code-block";
import { Dialog, DialogClose } from "@/components/ui/dialog";
import { Field } from "@/components/ui/field";
import { Input } from "@/components/ui/input";
import { Select } from "@/components/ui/select";
import { useAction } from "@/components/ui/use-action";
import { eventLabels, notificationEvents } from "@/lib/access/notifications/events";
import type { WebhookJson } from "@/lib/access/notifications/webhooks";
import type { AppName } from "@/lib/core/permissions/access";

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
      {webhook?.format === "json" && format === "json" && (
        <Checkbox name="newSecret" label="Make a new signing secret. The current one stops working." />
      )}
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

/** Adds a webhook, or changes the one given. */
export function WebhookDialog({ webhook, apps, trigger }: Props & { trigger: ReactElement }): ReactNode {
  const [open, setOpen] = useState(false);
  const [secret, setSecret] = useState<string>();
  const save = useAction(async (form: FormData) => {
    const body = {
      ...Object.fromEntries(form),
      url: form.get("url") || undefined,
      events: form.getAll("events"),
      newSecret: form.has("newSecret") || undefined,
    };
    const saved = await api<WebhookJson & { secret?: string }>(webhook ? `/webhooks/${webhook.id}` : "/webhooks", {
      method: webhook ? "PATCH" : "POST",
      body,
    });
    if (saved.secret && saved.format === "json") setSecret(saved.secret);
    else setOpen(false);
  });

  function show(wanted: boolean): void {
    setOpen(wanted);
    setSecret(undefined);
    save.reset();
  }

  function submit(event: FormEvent<HTMLFormElement>): void {
    event.preventDefault();
    void save.run(new FormData(event.currentTarget));
  }

  const title = secret ? "Copy the signing secret" : webhook ? `Edit ${webhook.name}` : "Add a webhook";
  return (
    <Dialog title={title} trigger={trigger} open={open} onOpenChange={show}>
      {secret ? (
        <div className="space-y-4">
          <p className="text-fg-muted">
            The receiver needs it to check the <code>X-Statehouse-Signature</code> header. It is not shown again.
          </p>
          <CodeBlock code={secret} label="Copy the secret" />
          <div className="flex justify-end">
            <DialogClose>
              <Button variant="primary">Done</Button>
            </DialogClose>
          </div>
        </div>
      ) : (
        <form onSubmit={submit} className="space-y-4">
          <Fields webhook={webhook} apps={apps} />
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
      )}
    </Dialog>
  );
}
