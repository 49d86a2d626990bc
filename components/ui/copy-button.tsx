"use client";

import { Check, Copy, X } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { Button } from "./button";
import { copyText } from "./clipboard";

interface CopyButtonProps {
  text: string | (() => string);
  /** Its accessible name, when it shows only an icon. */
  label?: string;
  icon?: ReactNode;
  className?: string;
  /** Visible text. */
  children?: ReactNode;
}

export function CopyButton({ text, label = "Copy", icon = <Copy />, className, children }: CopyButtonProps): ReactNode {
  const [outcome, setOutcome] = useState<"Copied" | "Could not copy">();
  useEffect(() => {
    if (!outcome) return;
    const timer = setTimeout(() => setOutcome(undefined), 1500);
    return () => clearTimeout(timer);
  }, [outcome]);

  async function copy(): Promise<void> {
    setOutcome((await copyText(typeof text === "string" ? text : text())) ? "Copied" : "Could not copy");
  }

  const outcomeIcon = outcome === "Copied" ? <Check className="text-success" /> : <X className="text-danger" />;
  return (
    <Button
      variant={children ? "secondary" : "ghost"}
      size={children ? "sm" : "icon"}
      aria-label={children ? undefined : label}
      title={outcome ?? label}
      className={className}
      onClick={copy}
    >
      {outcome ? outcomeIcon : icon}
      {children}
      <span aria-live="polite" className="sr-only">
        {outcome}
      </span>
    </Button>
  );
}
