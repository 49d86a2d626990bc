import { clsx } from "clsx";
import { ChevronsDownUp, ChevronsUpDown } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Spinner } from "@/components/ui/spinner";

interface FoldButtonProps {
  onClick: () => void;
  /** Left out by a button that only ever shows more. */
  open?: boolean;
  loading?: boolean;
  error?: string;
  /** A taste of what is folded. */
  preview?: string;
  className?: string;
  children: ReactNode;
}

/** A line that stands for what is left out. */
export function FoldButton({
  onClick,
  open,
  loading,
  error,
  preview,
  className,
  children,
}: FoldButtonProps): ReactNode {
  const Icon = open ? ChevronsDownUp : ChevronsUpDown;
  return (
    <button
      type="button"
      aria-expanded={open}
      onClick={onClick}
      className={clsx(
        "col-span-full flex min-h-7 w-full items-center gap-2 px-3.5 text-left font-sans text-fg-subtle text-xs -outline-offset-2 hover:bg-accent-soft hover:text-accent",
        className,
      )}
    >
      {loading ? <Spinner className="size-3!" /> : <Icon aria-hidden className="size-3 shrink-0" />}
      <span className="max-w-full">{children}</span>
      {preview && !open && <span className="w-0 flex-1 truncate font-mono text-[11px]">{preview}</span>}
      {error && (
        <span role="alert" className="text-danger">
          {error}
        </span>
      )}
    </button>
  );
}

/** In place of an answer that has not come. */
export function Waiting({ error, retry }: { error?: string; retry: () => void }): ReactNode {
  return (
    <div className="col-span-full flex flex-wrap items-center gap-2 px-3.5 py-2 font-sans text-xs">
      {error ? (
        <>
          <span role="alert" className="text-danger">
            {error}
          </span>
          <Button size="sm" onClick={retry}>
            Try again
          </Button>
        </>
      ) : (
        <Spinner label="Loading" />
      )}
    </div>
  );
}
