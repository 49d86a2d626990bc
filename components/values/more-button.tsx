import type { ComponentProps, ReactNode } from "react";

/** Shows what a value left out. */
export function MoreButton(props: ComponentProps<"button">): ReactNode {
  return (
    <button type="button" className="min-h-6 text-left font-sans text-accent text-xs hover:underline" {...props} />
  );
}
