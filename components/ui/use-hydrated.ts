import { useSyncExternalStore } from "react";

const subscribeToNothing = (): (() => void) => () => {};

/** False on the server, and until the page's scripts run. */
export function useHydrated(): boolean {
  return useSyncExternalStore(
    subscribeToNothing,
    () => true,
    () => false,
  );
}
