"use client";

import { FileJson, FileUp } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactElement, type ReactNode, useState } from "react";
import { api } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Dialog } from "@/components/ui/dialog";
import { Field } from "@/components/ui/field";
import { Input } from "@/components/ui/input";
import { Select } from "@/components/ui/select";
import { Textarea } from "@/components/ui/textarea";
import { useAction } from "@/components/ui/use-action";
import type { PlanSummary } from "@/lib/review/plans/json";
import { planPath } from "@/lib/review/plans/links";
import type { AppChoice } from "@/lib/review/plans/list";
import { LONGEST_DESCRIPTION } from "@/lib/review/plans/model";
import { useDroppedFile } from "./use-dropped-file";

/** A revision of a plan, a plan for an app, or a plan for one of several apps. */
export type Destination = { planId: string } | { appId: string } | { apps: AppChoice[] };

/** A saved plan holds the backend's credentials, so it must not even leave the browser. */
async function refuseSavedPlan(file: File): Promise<void> {
  if ((await file.slice(0, 4).text()) !== "PK\x03\x04") return;
  throw new Error("This is a binary plan file. Run `terraform show -json PLANFILE > plan.json` and upload that.");
}

function routeOf(to: Destination, form: FormData): string {
  if ("planId" in to) return `/plans/${to.planId}/revisions`;
  return `/apps/${"appId" in to ? to.appId : form.get("app")}/plans`;
}

function FilePicker({ file, onPick }: { file?: File; onPick(file?: File): void }): ReactNode {
  const Icon = file ? FileJson : FileUp;
  return (
    <label className="relative flex cursor-pointer flex-col items-center gap-1.5 rounded-lg border border-line-strong border-dashed bg-subtle px-4 py-6 text-center hover:border-accent has-focus-visible:outline-2 has-focus-visible:outline-accent">
      <input
        type="file"
        aria-label="Plan JSON"
        className="sr-only"
        onChange={(event) => onPick(event.target.files?.[0])}
      />
      <Icon aria-hidden className="size-6 text-fg-subtle" />
      <span className="wrap-anywhere font-medium">{file?.name ?? "Drop the plan’s JSON here, or choose a file"}</span>
      <code className="text-fg-subtle text-xs">terraform show -json tfplan &gt; plan.json</code>
    </label>
  );
}

function NewPlanFields({ apps }: { apps?: AppChoice[] }): ReactNode {
  return (
    <>
      {apps && (
        <Field
          label="App"
          hint={
            apps.length === 0 && "There is no app yet. Submit a first plan with `statehouse plan submit --app KEY`."
          }
        >
          <Select name="app" required defaultValue={apps.length === 1 ? apps[0]?.id : ""}>
            <option value="" disabled>
              Choose an app
            </option>
            {apps.map(({ id, label }) => (
              <option key={id} value={id}>
                {label}
              </option>
            ))}
          </Select>
        </Field>
      )}
      <Field label="Title">
        <Input name="title" maxLength={300} placeholder="What this change does" />
      </Field>
      <Field label="Description (optional)">
        <Textarea name="description" maxLength={LONGEST_DESCRIPTION} />
      </Field>
    </>
  );
}

interface UploadDialogProps {
  to: Destination;
  open: boolean;
  onOpenChange(open: boolean): void;
  trigger?: ReactElement;
}

/** Also opens when a file is dropped anywhere on the page. */
export function UploadDialog({ to, open, onOpenChange, trigger }: UploadDialogProps): ReactNode {
  const router = useRouter();
  const [file, setFile] = useState<File>();
  const isRevision = "planId" in to;
  const upload = useAction(
    async (form: FormData) => {
      if (!file) throw new Error("Choose a file first.");
      await refuseSavedPlan(file);
      form.set("plan", file);
      const { id, revision } = await api<PlanSummary>(routeOf(to, form), { body: form });
      router.push(planPath(id, isRevision ? { revision } : {}));
      setFile(undefined);
      onOpenChange(false);
    },
    { refresh: false },
  );

  function pick(picked?: File): void {
    upload.reset();
    setFile(picked);
    onOpenChange(true);
  }
  useDroppedFile(pick);

  return (
    <Dialog
      title={isRevision ? "Upload a revision" : "Upload a plan"}
      description="Secrets are masked before anything is stored. You cannot approve a plan that you upload."
      {...{ open, onOpenChange, trigger }}
    >
      <form
        className="space-y-3"
        onSubmit={(event) => {
          event.preventDefault();
          upload.run(new FormData(event.currentTarget));
        }}
      >
        <FilePicker file={file} onPick={pick} />
        {!isRevision && <NewPlanFields apps={"apps" in to ? to.apps : undefined} />}
        {upload.error && <Callout tone="danger">{upload.error}</Callout>}
        <div className="flex justify-end">
          <Button type="submit" variant="primary" pending={upload.pending}>
            {upload.pending ? "Reading the plan…" : "Submit for review"}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}

export function UploadButton({ to }: { to: Destination }): ReactNode {
  const [open, setOpen] = useState(false);
  const trigger = (
    <Button variant="primary">
      <FileUp aria-hidden /> Upload a plan
    </Button>
  );
  return <UploadDialog to={to} open={open} onOpenChange={setOpen} trigger={trigger} />;
}
