import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Time } from "@/components/ui/time";
import { withCode } from "@/components/ui/with-code";
import { can } from "@/lib/core/permissions/access";
import { appLabel } from "@/lib/core/terraform/workspace";
import type { Context } from "@/lib/platform/runtime/context";
import { HANDLE_REFUSALS, listRefusedWrites } from "@/lib/writes/backend/refused";

const NAMED = 3;

/** For the Apps screen. Draws nothing unless this person has some to deal with. */
export async function RefusedWrites({ context }: { context: Context }): Promise<ReactNode> {
  if (!can(context.actor, HANDLE_REFUSALS, "any")) return null;
  const { items, next } = await listRefusedWrites(context, { limit: 99 });
  if (items.length === 0) return null;
  const count = items.length === 1 ? "A refused write needs" : `${items.length}${next ? "+" : ""} refused writes need`;
  return (
    <Callout
      tone="warning"
      title={`${count} attention`}
      actions={
        <ButtonLink size="sm" href="/refused-writes">
          Review refused writes
        </ButtonLink>
      }
    >
      <ul className="space-y-0.5">
        {items.slice(0, NAMED).map((write) => (
          <li key={write.id}>
            <span className="font-medium">{appLabel(write)}</span>, from {write.actorName}, <Time value={write.at} />.{" "}
            <span className="text-fg-muted">{withCode(write.reason)}</span>
          </li>
        ))}
      </ul>
    </Callout>
  );
}
