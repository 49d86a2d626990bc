"use client";

import { type DefaultOptions, type Query, QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api } from "./api";

function isPolled(query: Query): boolean {
  return query.observers.some(({ options: { refetchInterval } }) =>
    typeof refetchInterval === "function" ? refetchInterval(query) : refetchInterval,
  );
}

const defaultOptions: DefaultOptions = {
  queries: {
    queryFn: ({ queryKey: [path], signal }) => api(String(path), { signal }),
    // An answer is asked for once, and forgotten as soon as nothing shows it.
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
    // A poll rests while its tab is hidden, and catches up on coming back.
    refetchOnWindowFocus: (query) => isPolled(query) && "always",
    // A failure shows at once, also in a browser that is offline.
    retry: false,
    networkMode: "always",
  },
};

/**
 * The cache of the queries inside, whose keys start with an API path. It starts empty at each mount, so no answer
 * passes from one request to another on the server, or to a screen that a new `key` has replaced.
 */
export function QueryScope({ children }: { children: ReactNode }): ReactNode {
  const [client] = useState(() => new QueryClient({ defaultOptions }));
  return <QueryClientProvider client={client}>{children}</QueryClientProvider>;
}
