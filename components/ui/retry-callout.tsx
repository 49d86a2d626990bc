import type { ReactNode } from "react";
import { Button } from "./button";
import { Callout } from "./callout";

interface RetryCalloutProps {
  title: string;
  onRetry: () => unknown;
  children: ReactNode;
}

/** In place of something that could not be loaded. */
export function RetryCallout({ title, onRetry, children }: RetryCalloutProps): ReactNode {
  const retry = (
    <Button size="sm" onClick={() => onRetry()}>
      Try again
    </Button>
  );
  return (
    <Callout tone="danger" title={title} actions={retry}>
      {children}
    </Callout>
  );
}
