"use client";

import { Archive, ArchiveRestore, ChevronDown, FileUp, GitCompareArrows, Pencil } from "lucide-react";
import { type ReactNode, useState } from "react";
import { UploadDialog } from "@/components/plans/upload-dialog";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Dialog } from "@/components/ui/dialog";
import { Field } from "@/components/ui/field";
import { Input } from "@/components/ui/input";
import { Menu, MenuItem, MenuSeparator } from "@/components/ui/menu";
import { Textarea } from "@/components/ui/textarea";
import { useAction } from "@/components/ui/use-action";
import { useEdit } from "@/components/ui/use-edit";
import { LONGEST_DESCRIPTION } from "@/lib/review/plans/model";
import { useReview } from "./review-context";

function EditForm({ onDone }: { onDone(): void }): ReactNode {
  const { plan, send } = useReview();
  const edit = useEdit(plan, { title: "Title", description: "Description" });
  const save = useAction((form: FormData) =>
    edit.save(Object.fromEntries(form), (body) => send("", { method: "PATCH", body })).then(onDone),
  );
  return (
    <form
      className="space-y-3"
      onSubmit={(event) => {
        event.preventDefault();
        save.run(new FormData(event.currentTarget));
      }}
    >
      <Field label="Title">
        <Input name="title" required maxLength={500} defaultValue={edit.loaded.title} />
      </Field>
      <Field label="Description" hint="Markdown.">
        <Textarea name="description" rows={6} maxLength={LONGEST_DESCRIPTION} defaultValue={edit.loaded.description} />
      </Field>
      {edit.notice}
      {save.error && <Callout tone="danger">{save.error}</Callout>}
      <div className="flex justify-end">
        <Button type="submit" variant="primary" pending={save.pending}>
          Save
        </Button>
      </div>
    </form>
  );
}

export function PlanMenu(): ReactNode {
  const { plan, reader, reading, send } = useReview();
  const [dialog, setDialog] = useState<"edit" | "upload">();
  const closed = plan.status === "closed";
  const begun = plan.status === "applying" || plan.status === "applied";
  const revisable = reader.canSubmit && !closed && !begun;
  const toggle = useAction(() => send(closed ? "/reopen" : "/close"), { refresh: false });
  return (
    <>
      <Menu
        trigger={
          <Button pending={toggle.pending}>
            More <ChevronDown aria-hidden />
          </Button>
        }
      >
        {revisable && (
          <MenuItem onSelect={() => setDialog("upload")}>
            <FileUp aria-hidden /> Upload a revision
          </MenuItem>
        )}
        {reader.canSubmit && (
          <MenuItem onSelect={() => setDialog("edit")}>
            <Pencil aria-hidden /> Edit title and description
          </MenuItem>
        )}
        <MenuItem href={`/plans/${plan.id}/compare?revision=${reading.revision}`}>
          <GitCompareArrows aria-hidden /> Compare with another plan
        </MenuItem>
        {reader.canSubmit && !begun && (
          <>
            <MenuSeparator />
            <MenuItem onSelect={() => toggle.run()}>
              {closed ? <ArchiveRestore aria-hidden /> : <Archive aria-hidden />}
              {closed ? "Reopen the plan" : "Close the plan"}
            </MenuItem>
          </>
        )}
      </Menu>
      {toggle.error && <Callout tone="danger">{toggle.error}</Callout>}
      <Dialog title="Edit the plan" open={dialog === "edit"} onOpenChange={() => setDialog(undefined)}>
        <EditForm onDone={() => setDialog(undefined)} />
      </Dialog>
      {revisable && (
        <UploadDialog
          to={{ planId: plan.id }}
          open={dialog === "upload"}
          onOpenChange={(open) => setDialog(open ? "upload" : undefined)}
        />
      )}
    </>
  );
}
