"use client";

/** Ticking two versions to compare. The ticks are in the URL, as `position.id`, so they last across pages. */
import { GitCompareArrows } from "lucide-react";
import { useRouter, useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { Button, ButtonLink } from "@/components/ui/button";
import { Checkbox } from "@/components/ui/checkbox";
import { useUrlState } from "@/components/ui/use-url-state";
import { diffPath } from "@/lib/state/apps/links";

function picksOf(text: string | null): string[] {
  return text?.match(/\d+\.\w+/g) ?? [];
}

export function PickBox({ id, position, label }: { id: string; position: number; label: string }): ReactNode {
  const [text, setText] = useUrlState("pick");
  const mine = `${position}.${id}`;
  function toggle(checked: boolean): void {
    const others = picksOf(new URLSearchParams(window.location.search).get("pick")).filter((pick) => pick !== mine);
    setText((checked ? [...others.slice(-1), mine] : others).join("-"));
  }
  return (
    <Checkbox
      aria-label={`Compare ${label}`}
      checked={picksOf(text).includes(mine)}
      onChange={(event) => toggle(event.target.checked)}
    />
  );
}

export function CompareButton({ appId }: { appId: string }): ReactNode {
  const [from, to] = picksOf(useSearchParams().get("pick"))
    .sort((a, b) => Number.parseInt(a, 10) - Number.parseInt(b, 10))
    .map((pick) => pick.split(".")[1]);
  if (from && to) {
    return (
      <ButtonLink variant="primary" href={diffPath(appId, to, from)}>
        <GitCompareArrows aria-hidden /> Compare
      </ButtonLink>
    );
  }
  return (
    <Button disabled>
      <GitCompareArrows aria-hidden /> {from ? "Tick one more to compare" : "Tick two to compare"}
    </Button>
  );
}

export function HistoryPageButton({ cursor, children }: { cursor: string | null; children: ReactNode }): ReactNode {
  const router = useRouter();
  const query = new URLSearchParams(useSearchParams());
  if (cursor) query.set("cursor", cursor);
  else query.delete("cursor");
  return <Button onClick={() => router.push(`?${query}`)}>{children}</Button>;
}
