"use client";

import { createContext, use } from "react";
import type { ChangeLocation, Listing, PinnedChange } from "@/lib/core/diff-view/model";
import type { Target } from "@/lib/core/diff-view/query";
import type { Path } from "@/lib/core/terraform/value";
import type { DiffAnnotations } from "./annotations";
import type { Environments } from "./wording";

export interface Arrival extends ChangeLocation {
  path?: Path;
  /** Differs each time that a link is followed. */
  visit: string;
  /** Scrolls to the element and focuses it, once for each time that the link is followed. */
  land: (element: HTMLElement | null) => void;
}

export interface View {
  isPlan: boolean;
  environments?: Environments;
  listing: Listing;
  split: boolean;
  showUnchanged: boolean;
  annotations: DiffAnnotations;
  pins: readonly PinnedChange[];
  /** What the URL links to. */
  arrival?: Arrival;
  hrefOf: (target: Target) => string;
  /** Follows a link within the diff. The filter is cleared unless it is known to let the target through. */
  goTo: (target: Target, options?: { keepFilter: boolean }) => void;
}

export const ViewContext = createContext<View | undefined>(undefined);

export function useView(): View {
  const view = use(ViewContext);
  if (!view) throw new Error("This component belongs inside DiffView.");
  return view;
}
