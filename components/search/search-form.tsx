"use client";

import { Search } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useRef, useState, useTransition } from "react";
import { Button } from "@/components/ui/button";
import { Checkbox } from "@/components/ui/checkbox";
import { Input } from "@/components/ui/input";
import { useShortcuts } from "@/components/ui/use-shortcuts";
import { withParams } from "@/lib/insight/estate/links";

interface Asked {
  q: string;
  history: boolean;
}

export function SearchForm(asked: Asked): ReactNode {
  const router = useRouter();
  const input = useRef<HTMLInputElement>(null);
  const [draft, setDraft] = useState({ ...asked, of: asked });
  const [pending, startSearch] = useTransition();
  // A link or the back button changed the search.
  if (draft.of.q !== asked.q || draft.of.history !== asked.history) setDraft({ ...asked, of: asked });
  useShortcuts([{ key: "/", description: "Edit the search", run: () => input.current?.select() }]);

  function run(history: boolean): void {
    setDraft({ ...draft, history });
    startSearch(() => router.push(withParams("/search", { q: draft.q, history: history && "1" })));
  }

  return (
    <search className="mb-4">
      <form
        action="/search"
        className="flex flex-wrap items-center gap-x-3 gap-y-2"
        onSubmit={(event) => {
          event.preventDefault();
          run(draft.history);
        }}
      >
        <div className="flex min-w-0 flex-1 basis-80 gap-2">
          <Input
            ref={input}
            type="search"
            name="q"
            aria-label="Search resources"
            placeholder="An address, id, IP, ARN, tag or any part of a value"
            autoFocus={asked.q === ""}
            autoComplete="off"
            spellCheck={false}
            value={draft.q}
            onChange={(event) => setDraft({ ...draft, q: event.target.value })}
          />
          <Button type="submit" variant="primary" pending={pending}>
            {!pending && <Search aria-hidden />} Search
          </Button>
        </div>
        <Checkbox
          name="history"
          value="1"
          label="Include history"
          checked={draft.history}
          onChange={(event) => run(event.target.checked)}
        />
      </form>
    </search>
  );
}
