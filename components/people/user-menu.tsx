import type { ReactNode } from "react";
import { Avatar } from "@/components/ui/avatar";
import type { Actor } from "@/lib/auth/access";

export function UserMenu({ actor }: { actor: Actor }): ReactNode {
  return <Avatar name={actor.displayName} />;
}
