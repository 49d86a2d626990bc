import { clsx } from "clsx";
import type { ComponentProps, ReactNode } from "react";
import { Link } from "./link";
import { Spinner } from "./spinner";

const variants = {
  primary: "border-transparent bg-accent-solid text-on-solid shadow-xs hover:brightness-90",
  secondary: "border-line-strong bg-surface text-fg shadow-xs hover:bg-subtle",
  ghost: "border-transparent text-fg-muted hover:bg-muted hover:text-fg",
  danger: "border-transparent bg-danger-solid text-on-solid shadow-xs hover:brightness-90",
  success: "border-transparent bg-success-solid text-on-solid shadow-xs hover:brightness-90",
};

const sizes = {
  md: "h-8 gap-1.5 px-3 text-sm [&_svg]:size-4",
  sm: "h-7 gap-1.5 px-2 text-xs [&_svg]:size-3.5",
  icon: "size-6 [&_svg]:size-3.5",
};

export interface ButtonLook {
  variant?: keyof typeof variants;
  /** An `icon` button needs an `aria-label`. */
  size?: keyof typeof sizes;
  className?: string;
}

/** For elements that only look like a button, such as a download link. */
export function buttonClass({ variant = "secondary", size = "md", className }: ButtonLook = {}): string {
  return clsx(
    "inline-flex shrink-0 select-none items-center justify-center whitespace-nowrap rounded-md border font-medium font-sans transition disabled:cursor-not-allowed disabled:opacity-55 aria-disabled:cursor-not-allowed aria-disabled:opacity-55 print:hidden [&_svg]:shrink-0",
    variants[variant],
    sizes[size],
    className,
  );
}

type ButtonProps = ComponentProps<"button"> & ButtonLook & { pending?: boolean };

/** While pending it ignores presses, but is not `disabled`, which would drop the keyboard's focus. */
export function Button({ variant, size, className, pending, onClick, children, ...rest }: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      className={buttonClass({ variant, size, className })}
      onClick={pending ? (event) => event.preventDefault() : onClick}
      aria-disabled={pending || undefined}
      aria-busy={pending || undefined}
      {...rest}
    >
      {pending && <Spinner />}
      {children}
    </button>
  );
}

export function ButtonLink({ variant, size, className, ...rest }: ComponentProps<typeof Link> & ButtonLook): ReactNode {
  return <Link className={buttonClass({ variant, size, className })} {...rest} />;
}
