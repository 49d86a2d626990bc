import type { ReactNode } from "react";
import { Callout } from "@/components/ui/callout";
import { Link } from "@/components/ui/link";
import { withCode } from "@/components/ui/with-code";
import type { Warning } from "@/lib/writes/rollback/warnings";
import { TickToo } from "./tick-scope";

const LINKS_SHOWN = 10;

/** A second operator reads the same warnings, but may not change the ticks. */
export function WarningList({ warnings, mayTick }: { warnings: Warning[]; mayTick: boolean }): ReactNode {
  return warnings.map(({ code, title, message, select, links }) => (
    <Callout
      key={code}
      tone="warning"
      title={title}
      actions={
        mayTick && select && <TickToo addresses={select}>Tick {select.length === 1 ? "it" : "them"} too</TickToo>
      }
    >
      {withCode(message)}
      <p className="flex flex-wrap gap-x-3 empty:hidden">
        {links?.slice(0, LINKS_SHOWN).map(({ label, href }) => (
          <Link key={href} href={href} className="link">
            {label}
          </Link>
        ))}
      </p>
    </Callout>
  ));
}
