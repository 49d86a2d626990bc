import type { ReactNode } from "react";
import { Field } from "@/components/ui/field";
import { Input } from "@/components/ui/input";

interface NameFieldProps {
  appName: string;
  typed: string;
  onType(typed: string): void;
}

/** Typing the app's name keeps a rollback from going to the wrong one. */
export function NameField({ appName, typed, onType }: NameFieldProps): ReactNode {
  const label = (
    <>
      Type <code className="wrap-anywhere">{appName}</code> to confirm
    </>
  );
  return (
    <Field label={label}>
      <Input
        autoComplete="off"
        autoCapitalize="none"
        spellCheck={false}
        required
        value={typed}
        onChange={(event) => onType(event.target.value)}
      />
    </Field>
  );
}
