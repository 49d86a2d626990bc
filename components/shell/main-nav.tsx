"use client";

import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { Link } from "@/components/ui/link";

export interface Section {
  label: string;
  href: string;
  /** Other paths that belong to it. */
  also?: string[];
}

export function MainNav({ sections }: { sections: Section[] }): ReactNode {
  const pathname = usePathname();
  const isCurrent = ({ href, also = [] }: Section): boolean =>
    [href, ...also].some((path) => `${pathname}/`.startsWith(`${path}/`));
  return (
    <nav
      aria-label="Main"
      className="-mx-2 order-last flex w-[calc(100%+1rem)] justify-between overflow-x-auto pb-2 md:order-none md:mx-0 md:w-auto md:gap-0.5 md:pb-0"
    >
      {sections.map((section) => (
        <Link
          key={section.href}
          href={section.href}
          aria-current={isCurrent(section) ? "page" : undefined}
          className="flex h-8 shrink-0 items-center rounded-md px-1.5 font-medium text-[13px] text-fg-muted -outline-offset-2 hover:text-fg aria-[current]:bg-muted aria-[current]:text-fg md:px-2.5 md:text-sm"
        >
          {section.label}
        </Link>
      ))}
    </nav>
  );
}
