import { Fragment, type ReactNode } from "react";

/** Labels beside their values. A fact with no value is left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="grid grid-cols-[7rem_1fr] gap-x-4 gap-y-2 p-4 sm:grid-cols-[10rem_1fr]">
      {Object.entries(facts)
        .filter(([, value]) => value)
        .map(([label, value]) => (
          <Fragment key={label}>
            <dt className="text-fg-muted">{label}</dt>
            <dd className="wrap-anywhere min-w-0">{value}</dd>
          </Fragment>
        ))}
    </dl>
  );
}
