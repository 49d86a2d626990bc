import type { ComponentProps, ReactNode } from "react";

interface MoreButtonProps extends ComponentProps<"button"> {
  /** Why the last try brought nothing. */
  error?: string;
}

/** Shows what a value left out. */
export function MoreButton({ error, ...props }: MoreButtonProps): ReactNode {
  return (
    <>
      <button
        type="button"
        className="min-h-6 text-left font-sans text-accent text-xs hover:underline aria-busy:opacity-60"
        {...props}
      />
      {error && (
        <span role="alert" className="ml-2 font-sans text-remove">
          {error}
        </span>
      )}
    </>
  );
}
