"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { Command } from "cmdk";
import { ChevronDown } from "lucide-react";
import { Popover } from "radix-ui";
import { type ReactNode, useEffect, useState } from "react";
import { controlClass } from "@/components/ui/input";
import { QueryScope } from "@/components/ui/query-scope";
import { plural } from "@/lib/core/text/words";
import type { Choices } from "@/lib/insight/audit/choices";

export interface PickerProps {
  of: "actor" | "app";
  label: string;
  /** The choice that leaves it unfiltered. */
  any: string;
  /** The label of what is chosen. */
  chosen?: string;
}

type Choose = (value: string) => void;

const ITEM = "wrap-anywhere cursor-pointer rounded-md px-2 py-1.5 data-[selected=true]:bg-subtle";

function Matches({ of, label, any, onChoose }: PickerProps & { onChoose: Choose }): ReactNode {
  const [typed, setTyped] = useState("");
  const [entered, setEntered] = useState(false);
  const [moved, setMoved] = useState<string>();
  const { data, error, isFetching, isPlaceholderData } = useQuery<Choices>({
    queryKey: [`/audit/choices?${new URLSearchParams({ of, q: typed.trim() })}`],
    placeholderData: keepPreviousData,
  });
  const items = [...(typed ? [] : [{ value: "", label: any, hint: undefined }]), ...(data?.items ?? [])];
  // Enter, pressed before the answer came, means that answer's first match and not the one still shown.
  useEffect(() => {
    if (!entered || isFetching) return;
    setEntered(false);
    if (items[0]) onChoose(items[0].value);
  });
  const keys = items.map(({ value }) => `=${value}`);
  return (
    <Command
      label={label}
      shouldFilter={false}
      value={keys.find((key) => key === moved) ?? keys[0]}
      onValueChange={setMoved}
    >
      <Command.Input
        value={typed}
        onValueChange={(text) => {
          setTyped(text);
          setEntered(false);
        }}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || !isFetching || !typed) return;
          event.preventDefault();
          setEntered(true);
        }}
        placeholder="Type a name"
        className={clsx(controlClass, "h-8 w-full px-2.5")}
      />
      <Command.List label={label} className={clsx("mt-1 max-h-72 overflow-y-auto", isPlaceholderData && "opacity-60")}>
        {items.map(({ value, label, hint }) => (
          <Command.Item key={value} value={`=${value}`} onSelect={() => onChoose(value)} className={ITEM}>
            {label} {hint && <span className="block text-fg-subtle text-xs">{hint}</span>}
          </Command.Item>
        ))}
      </Command.List>
      <p role="status" className="px-2 py-1 text-fg-subtle text-xs empty:hidden">
        {error?.message ?? (data ? null : "Loading…")}
        {data?.items.length === 0 && "Nothing in the log has that name."}
        {data && data.more > 0 && `${plural(data.more, "more match", "more matches")}. Type to narrow the list.`}
      </p>
    </Command>
  );
}

/** Like a select, but its choices are asked for as one types, since there may be thousands. */
export function ChoicePicker({ onChoose, ...picker }: PickerProps & { onChoose: Choose }): ReactNode {
  const [open, setOpen] = useState(false);
  const shown = picker.chosen ?? picker.any;
  function choose(value: string): void {
    setOpen(false);
    onChoose(value);
  }
  return (
    <div className="flex min-w-0 flex-col gap-1.5 sm:w-48">
      <span aria-hidden className="font-medium">
        {picker.label}
      </span>
      <Popover.Root open={open} onOpenChange={setOpen}>
        <Popover.Trigger
          aria-label={`${picker.label}: ${shown}`}
          className={clsx(controlClass, "flex h-8 items-center gap-1 pr-2 pl-2.5 text-left")}
        >
          <span className="min-w-0 flex-1 truncate">{shown}</span>
          <ChevronDown aria-hidden className="size-4 shrink-0 text-fg-subtle" />
        </Popover.Trigger>
        <Popover.Portal>
          <Popover.Content
            aria-label={picker.label}
            align="start"
            sideOffset={4}
            collisionPadding={8}
            className="z-50 w-80 max-w-[calc(100vw-1rem)] rounded-lg border bg-surface p-1 shadow-lg"
          >
            <QueryScope>
              <Matches {...picker} onChoose={choose} />
            </QueryScope>
          </Popover.Content>
        </Popover.Portal>
      </Popover.Root>
    </div>
  );
}
