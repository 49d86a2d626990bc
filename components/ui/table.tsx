import { clsx } from "clsx";
import type { ComponentProps, ReactNode } from "react";

/** Scrolls sideways when it is too wide. Put it in a `Card`. */
export function Table({ className, ...rest }: ComponentProps<"table">): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div tabIndex={0} className="relative overflow-x-auto -outline-offset-2">
      <table className={clsx("w-full border-collapse text-left", className)} {...rest} />
    </div>
  );
}

export function THead({ className, ...rest }: ComponentProps<"thead">): ReactNode {
  return <thead className={clsx("border-b bg-subtle", className)} {...rest} />;
}

export function TBody({ className, ...rest }: ComponentProps<"tbody">): ReactNode {
  return <tbody className={clsx("divide-y *:hover:bg-subtle/60", className)} {...rest} />;
}

export function Tr(props: ComponentProps<"tr">): ReactNode {
  return <tr {...props} />;
}

export function Th({ className, ...rest }: ComponentProps<"th">): ReactNode {
  const look = "whitespace-nowrap px-3 py-2 font-medium text-fg-muted text-xs first:pl-4 last:pr-4";
  return <th scope="col" className={clsx(look, className)} {...rest} />;
}

export function Td({ className, ...rest }: ComponentProps<"td">): ReactNode {
  return <td className={clsx("px-3 py-2 first:pl-4 last:pr-4", className)} {...rest} />;
}
