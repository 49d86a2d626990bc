import type { ReactNode } from "react";
import { Link } from "@/components/ui/link";
import { Time } from "@/components/ui/time";
import { whatAndWho } from "@/lib/review/plans/stale-words";
import type { StaleBy } from "@/lib/review/plans/stale-write";

export function StaleCause({ cause }: { cause: StaleBy | null }): ReactNode {
  if (!cause) return null;
  return (
    <p className="text-fg-muted text-xs">
      {whatAndWho(cause)} <Time value={cause.at} />.{" "}
      <Link href={cause.path} className="link">
        See what that write changed
      </Link>
    </p>
  );
}
