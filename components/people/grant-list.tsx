import type { ReactNode } from "react";
import type { Grant } from "@/lib/core/permissions/access";
import { roleWords } from "./words";

export function GrantList({ grants }: { grants: Grant[] }): ReactNode {
  return grants.map(({ pattern, role }) => (
    <p key={`${role} ${pattern}`} className="wrap-anywhere text-fg-muted text-xs leading-5">
      {roleWords[role].label} on <code className="text-fg">{pattern}</code>
    </p>
  ));
}
