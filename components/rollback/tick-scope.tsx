"use client";

import { useRouter } from "next/navigation";
import { createContext, type ReactNode, use, useOptimistic, useTransition } from "react";
import { Button } from "@/components/ui/button";
import { type Choice, tickParams } from "@/lib/writes/rollback/ticks";

interface Ticks {
  choices: Choice[];
  ticked: string[];
  /** The preview does not show these ticks yet, so nothing may be confirmed. */
  pending: boolean;
  tick(addresses: string[]): void;
}

const TickContext = createContext<Ticks>({ choices: [], ticked: [], pending: false, tick: () => {} });

export function useTicks(): Ticks {
  return use(TickContext);
}

interface TickScopeProps {
  headId: string;
  choices: Choice[];
  /** What the preview on screen was made for. */
  addresses: string[];
  children: ReactNode;
}

/** Keeps the ticks in the URL, from which the server makes the preview again. */
export function TickScope({ headId, choices, addresses, children }: TickScopeProps): ReactNode {
  const router = useRouter();
  const [ticked, showTicked] = useOptimistic(addresses);
  const [pending, startTransition] = useTransition();

  function tick(given: string[]): void {
    const next = [...new Set(given)];
    const query = new URLSearchParams(window.location.search);
    // A link into the diff may point at what is no longer in it.
    for (const name of ["address", "ticks", "resource", "path", "section", "raw"]) query.delete(name);
    for (const [name, value] of tickParams(next, headId, choices)) query.append(name, value);
    startTransition(() => {
      showTicked(next);
      router.replace(`?${query}`, { scroll: false });
    });
  }

  return <TickContext value={{ choices, ticked, pending, tick }}>{children}</TickContext>;
}

/** Adds to the ticks. */
export function TickToo({ addresses, children }: { addresses: string[]; children: ReactNode }): ReactNode {
  const { ticked, tick } = useTicks();
  return (
    <Button size="sm" onClick={() => tick([...ticked, ...addresses])}>
      {children}
    </Button>
  );
}
