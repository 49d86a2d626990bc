"use client";

import { EyeOff } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { Button } from "@/components/ui/button";
import type { Shown } from "@/lib/core/terraform/value";
import { type Control, candidatesIn, controlFor, type Spot } from "./candidates";
import { useMaskingDialog } from "./scope";

type ControlButtonProps = ComponentProps<typeof Button> & { control: Control; label: string };

export function ControlButton({ control, label, ...rest }: ControlButtonProps): ReactNode {
  if (control === "mark") {
    return (
      <Button variant="ghost" size="icon" aria-label={`Mark as secret: ${label}`} title="Mark as secret" {...rest}>
        <EyeOff />
      </Button>
    );
  }
  return (
    <Button variant="ghost" size="sm" aria-label={`Not a secret: ${label}`} {...rest} className="max-h-6">
      Not a secret
    </Button>
  );
}

/** For the end of a row of a `ValueTree`. Only an admin gets anything. */
export function ValueControl({ value, spot }: { value: Shown; spot: Spot }): ReactNode {
  const open = useMaskingDialog();
  const control = open && controlFor(value);
  const [candidate] = control ? candidatesIn(value, spot, control) : [];
  if (!control || !candidate) return null;
  return (
    <ControlButton
      control={control}
      label={candidate.label}
      className="pointer-fine:opacity-0 opacity-60 group-focus-within/row:opacity-100 group-hover/row:opacity-100"
      onClick={() => open(control, [candidate])}
    />
  );
}
