import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { inFormWords } from "@/components/ui/form-words";
import { isServiceError } from "@/lib/platform/process/errors";
import { orRefusalPage } from "@/lib/server/routes/page";

export type Attempt<T> = { value: T; problem?: undefined } | { value?: undefined; problem: string };

/** Like `orRefusalPage`, but a bad query or an unreadable version is a message to show beside the page's form. */
export async function attempt<T>(load: () => Promise<T>, also?: "not-found"): Promise<Attempt<T>> {
  try {
    return { value: await load() };
  } catch (error) {
    if (isServiceError(error) && ["invalid", "conflict", also].includes(error.kind))
      return { problem: inFormWords(error.message) };
    return orRefusalPage(Promise.reject(error));
  }
}

export function Problem({ href, action, children }: { href: string; action: string; children: string }): ReactNode {
  const way = (
    <ButtonLink size="sm" href={href}>
      {action}
    </ButtonLink>
  );
  return (
    <Callout tone="danger" actions={way}>
      {children}
    </Callout>
  );
}
