"use client";

import type { ComponentProps, MouseEvent, ReactNode } from "react";
import type { Target } from "@/lib/core/diff-view/query";
import { useView } from "./view-context";

type TargetLinkProps = ComponentProps<"a"> & { to: Target; keepFilter?: boolean };

/** A real link to a place in this diff, followed without loading the page again. */
export function TargetLink({ to, keepFilter = false, ...rest }: TargetLinkProps): ReactNode {
  const { hrefOf, goTo } = useView();
  function follow(event: MouseEvent): void {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    goTo(to, { keepFilter });
  }
  return <a href={hrefOf(to)} onClick={follow} {...rest} />;
}
