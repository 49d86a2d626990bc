"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Command } from "cmdk";
import { Box, CornerDownRight, GitPullRequest, Layers, type LucideIcon, Search } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useEffect, useState } from "react";
import { api } from "@/components/ui/api";
import { Spinner } from "@/components/ui/spinner";
import { searchPath, withParams } from "@/lib/insight/estate/links";
import type { Destination, Destinations } from "@/lib/insight/search/jump";
import { Excerpt } from "./excerpt";

const TYPING_PAUSE_MS = 100;

const pages: Destination[] = [
  { label: "Apps", href: "/" },
  { label: "Plans", href: "/plans" },
  { label: "Timeline", href: "/timeline" },
  { label: "Inventory", href: "/estate" },
  { label: "Outputs map", href: "/estate/outputs" },
  { label: "Compare environments", href: "/estate/compare" },
  { label: "Anomalies", href: "/estate/anomalies" },
  { label: "Locks", href: "/locks" },
  { label: "Audit", href: "/audit" },
  { label: "Notifications", href: "/notifications" },
].map((page) => ({ ...page, hint: "" }));

interface Answer {
  q: string;
  found?: Destinations;
}

/** The next keystroke aborts `signal`, so nothing is sent until the typing pauses. */
async function findDestinations(q: string, signal: AbortSignal): Promise<Answer> {
  if (q) await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS));
  return { q, found: await api<Destinations>(withParams("/search/jump", { q }), { signal }) };
}

function groupsOf({ q, found }: Answer): [heading: string, icon: LucideIcon, items: Destination[]][] {
  const named = pages.filter(({ label }) => label.toLowerCase().includes(q.toLowerCase()));
  return [
    ["Apps", Layers, found?.apps ?? []],
    ["Plans", GitPullRequest, found?.plans ?? []],
    ["Pages", CornerDownRight, named],
    ["Resources", Box, found?.resources ?? []],
    ["Search", Search, q ? [{ label: `All results for ${q}`, hint: "", href: searchPath(q) }] : []],
  ];
}

export function PaletteList({ onLeave }: { onLeave: () => void }): ReactNode {
  const router = useRouter();
  const [typed, setTyped] = useState("");
  const [chosen, setChosen] = useState<{ href: string; among: Answer | Error | null }>();
  const [entered, setEntered] = useState(false);
  const q = typed.trim();
  const {
    data,
    error,
    isFetching: waiting,
  } = useQuery({
    queryKey: ["/search/jump", q],
    queryFn: ({ signal }) => findDestinations(q, signal),
    placeholderData: keepPreviousData,
  });
  const answer = data ?? error;
  const groups = groupsOf(data ?? { q: error ? q : "" }).filter(([, , items]) => items.length > 0);
  const selected = (chosen?.among === answer ? chosen?.href : undefined) ?? groups[0]?.[2][0]?.href ?? "";

  function go(href: string): void {
    onLeave();
    router.push(href);
  }

  // Enter, pressed before the answer came, means that answer's first result and not the one still shown.
  useEffect(() => {
    if (entered && !waiting) go(selected);
  });

  return (
    <Command
      label="Search or jump to"
      shouldFilter={false}
      loop
      vimBindings={false}
      value={selected}
      onValueChange={(href) => setChosen({ href, among: answer })}
    >
      <div className="flex items-center gap-2.5 border-b px-4 text-fg-subtle [&_svg]:size-4">
        {waiting ? <Spinner /> : <Search aria-hidden />}
        <Command.Input
          value={typed}
          onValueChange={(text) => {
            setTyped(text);
            setEntered(false);
          }}
          onKeyDown={(event) => {
            if (event.key !== "Enter" || !waiting || !q) return;
            event.preventDefault();
            setEntered(true);
          }}
          placeholder="An app, plan, address, id or IP"
          className="h-12 min-w-0 flex-1 bg-transparent text-base text-fg outline-none!"
        />
      </div>
      {error && (
        <p role="alert" className="border-b px-4 py-2 text-danger text-xs">
          {error.message}
        </p>
      )}
      <Command.List className="max-h-[60vh] scroll-py-2 overflow-y-auto p-1.5">
        {groups.map(([heading, Icon, items]) => (
          <Command.Group
            key={heading}
            heading={<span className="block px-2.5 pt-2 pb-1 font-medium text-fg-subtle text-xs">{heading}</span>}
          >
            {items.map(({ label, hint, href, match }) => (
              <Command.Item
                key={href}
                value={href}
                onSelect={() => go(href)}
                className="flex min-h-9 cursor-pointer items-center gap-2.5 rounded-md px-2.5 py-1 aria-selected:bg-accent-soft"
              >
                <Icon aria-hidden className="size-4 shrink-0 text-fg-subtle" />
                <div className="min-w-0 flex-1">
                  <p className="wrap-anywhere line-clamp-2">{label}</p>
                  {match && <Excerpt match={match} className="wrap-anywhere line-clamp-3" />}
                </div>
                <span className="wrap-anywhere max-w-2/5 text-right text-fg-muted text-xs">{hint}</span>
              </Command.Item>
            ))}
          </Command.Group>
        ))}
      </Command.List>
    </Command>
  );
}
