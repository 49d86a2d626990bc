"use client";

import { createContext, startTransition, use, useEffect, useState } from "react";
import { api, messageOf } from "@/components/ui/api";

const REMEMBERED_ANSWERS = 400;

/** Asks a diff's source. A diff never changes, so an answer is good for as long as there is room for it. */
export class Answers {
  private readonly known = new Map<string, unknown>();
  private readonly pending = new Map<string, Promise<unknown>>();

  constructor(private readonly source: string) {}

  peek<T>(query: string): T | undefined {
    return this.known.get(query) as T | undefined;
  }

  remember(query: string, answer: unknown): void {
    this.known.delete(query);
    this.known.set(query, answer);
    const [oldest] = this.known.keys();
    if (this.known.size > REMEMBERED_ANSWERS && oldest !== undefined) this.known.delete(oldest);
  }

  async get<T>(query: string): Promise<T> {
    if (this.known.has(query)) return this.known.get(query) as T;
    const request = this.pending.get(query) ?? this.request(query).finally(() => this.pending.delete(query));
    this.pending.set(query, request);
    return request as Promise<T>;
  }

  private async request(query: string): Promise<unknown> {
    const answer = await api(`${this.source}${this.source.includes("?") ? "&" : "?"}${query}`);
    if (answer === null) throw new Error("This part of the diff is no longer there. Reload the page.");
    this.remember(query, answer);
    return answer;
  }
}

export const AnswersContext = createContext(new Answers(""));

export interface Asked<T> {
  value?: T;
  error?: string;
  retry: () => void;
}

/** Asks nothing while `query` is undefined. */
export function useAnswer<T>(query: string | undefined): Asked<T> {
  const answers = use(AnswersContext);
  const [outcome, setOutcome] = useState<{ query: string; value?: T; error?: string }>();
  const own = outcome?.query === query ? outcome : undefined;
  const settled = own !== undefined;
  useEffect(() => {
    if (query === undefined || settled) return;
    let wanted = true;
    answers.get<T>(query).then(
      // In a transition, React draws a long answer in slices and scrolling goes on.
      (value) => wanted && startTransition(() => setOutcome({ query, value })),
      (cause: unknown) => wanted && setOutcome({ query, error: messageOf(cause) }),
    );
    return () => {
      wanted = false;
    };
  }, [answers, query, settled]);
  const value = own?.value ?? (query === undefined ? undefined : answers.peek<T>(query));
  return { value, error: own?.error, retry: () => setOutcome(undefined) };
}

export interface Growing<T> {
  items: T[];
  more: () => void;
  loading: boolean;
  error?: string;
}

/** A list that starts as `first` and grows by one answer at a time. */
export function useGrowing<T>(first: readonly T[], queryAfter: (count: number) => string): Growing<T> {
  const answers = use(AnswersContext);
  const [state, setState] = useState<{ added: T[]; loading: boolean; error?: string }>({ added: [], loading: false });
  const { added, loading, error } = state;
  const items = [...first, ...added];
  function more(): void {
    if (loading) return;
    setState({ added, loading: true });
    answers.get<T[]>(queryAfter(items.length)).then(
      (next) => setState({ added: [...added, ...next], loading: false }),
      (cause: unknown) => setState({ added, loading: false, error: messageOf(cause) }),
    );
  }
  return { items, more, loading, error };
}
