import type { ReactNode } from "react";
import { Card } from "@/components/ui/card";

interface AuthCardProps {
  title: string;
  description?: ReactNode;
  footer?: ReactNode;
  children: ReactNode;
}

export function AuthCard({ title, description, footer, children }: AuthCardProps): ReactNode {
  return (
    <>
      <Card className="space-y-4 p-6">
        <div className="space-y-1">
          <h1 className="font-semibold text-lg tracking-tight">{title}</h1>
          {description && <p className="wrap-anywhere text-fg-muted">{description}</p>}
        </div>
        {children}
      </Card>
      {footer && <p className="text-balance px-4 text-center text-fg-subtle text-xs">{footer}</p>}
    </>
  );
}
