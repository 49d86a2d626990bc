import type { ComponentProps, ReactNode } from "react";
import { Select } from "@/components/ui/select";
import type { Role } from "@/lib/core/permissions/access";
import { roleWords } from "./words";

type RoleSelectProps = ComponentProps<typeof Select> & {
  choices: readonly Role[];
  /** The words for having no role, where that is a choice. Its value is empty. */
  none?: string;
};

export function RoleSelect({ choices, none, ...rest }: RoleSelectProps): ReactNode {
  return (
    <Select {...rest}>
      {none && <option value="">{none}</option>}
      {choices.map((role) => (
        <option key={role} value={role}>
          {roleWords[role].label}
        </option>
      ))}
    </Select>
  );
}
