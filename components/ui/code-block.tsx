import { clsx } from "clsx";
import type { ReactNode } from "react";
import { CopyButton } from "./copy-button";

interface CodeBlockProps {
  code: string;
  /** Names the copy button. */
  label?: string;
  className?: string;
}

export function CodeBlock({ code, label = "Copy code", className }: CodeBlockProps): ReactNode {
  return (
    <div className={clsx("relative min-w-0 rounded-md border bg-subtle text-left text-fg", className)}>
      <pre className="wrap-anywhere whitespace-pre-wrap py-2 pr-10 pl-3 text-xs leading-5">
        <code>{code}</code>
      </pre>
      <CopyButton text={code} label={label} className="absolute top-1.5 right-1.5" />
    </div>
  );
}
