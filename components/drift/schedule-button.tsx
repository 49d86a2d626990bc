"use client";

import { CalendarClock } from "lucide-react";
import type { ReactNode } from "react";
import { DialogButton } from "@/components/people/dialog-button";
import { FormDialog } from "@/components/people/form-dialog";
import { api } from "@/components/ui/api";
import { Field } from "@/components/ui/field";
import { Select } from "@/components/ui/select";
import { intervalInWords } from "./words";

const USUAL_HOURS = [1, 6, 24, 72, 168, 336, 744];

interface ScheduleProps {
  appId: string;
  scheduled: boolean;
  everyHours: number | null;
}

export function ScheduleButton({ appId, scheduled, everyHours }: ScheduleProps): ReactNode {
  const choices = [...new Set([...USUAL_HOURS, everyHours ?? 24])].sort((a, b) => a - b);
  function save(fields: FormData): Promise<unknown> {
    const chosen = fields.get("every");
    const body = chosen === "never" ? { scheduled: false } : { scheduled: true, everyHours: Number(chosen) || null };
    return api(`/apps/${appId}/drift`, { method: "PATCH", body });
  }
  return (
    <DialogButton
      size="sm"
      className="print:hidden"
      dialog={(close) => (
        <FormDialog
          title="When is a check overdue?"
          description="Your CI runs the checks. Statehouse says so, once, when they stop coming."
          submit="Save"
          act={(fields) => save(fields).then(close)}
          onClose={close}
        >
          <Field
            label="Expect a check"
            hint="As often as usual suits nightly, weekday and weekly jobs. It waits 8 days at most."
          >
            <Select name="every" defaultValue={scheduled ? (everyHours ?? "usual") : "never"}>
              <option value="usual">as often as usual</option>
              {choices.map((hours) => (
                <option key={hours} value={hours}>
                  {intervalInWords(hours)}
                </option>
              ))}
              <option value="never">never</option>
            </Select>
          </Field>
        </FormDialog>
      )}
    >
      <CalendarClock aria-hidden /> Schedule
    </DialogButton>
  );
}
