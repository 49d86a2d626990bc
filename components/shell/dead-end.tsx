import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";

interface DeadEndProps {
  icon: ReactNode;
  title: string;
  action?: ReactNode;
  /** The words on the link to the first page. */
  home?: string;
  children: ReactNode;
}

/** A whole page that cannot show what was asked for. */
export function DeadEnd({ icon, title, action, home = "Go to Apps", children }: DeadEndProps): ReactNode {
  return (
    <div className="py-16">
      <h1 className="sr-only">{title}</h1>
      <EmptyState
        icon={icon}
        title={title}
        action={
          <>
            {action}
            <ButtonLink href="/">{home}</ButtonLink>
          </>
        }
      >
        {children}
      </EmptyState>
    </div>
  );
}
