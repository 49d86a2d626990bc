import type { ReactNode } from "react";
import { WriteCredit } from "@/components/estate/write-credit";
import { Link } from "@/components/ui/link";
import { Time } from "@/components/ui/time";
import type { Write } from "@/lib/insight/estate/writes";
import { appPath } from "@/lib/state/apps/links";
import { versionLabel } from "@/lib/state/apps/version-words";

interface WriteLineProps {
  appId: string;
  write: Write;
  /** The diff shows this write and no other. */
  isWholeDiff: boolean;
}

/** Who wrote the later side of a diff, and why. */
export function WriteLine({ appId, write, isWholeDiff }: WriteLineProps): ReactNode {
  return (
    <section aria-label="Writer" className="flex flex-wrap items-center gap-x-1.5 gap-y-1 text-[13px]">
      <span className="text-fg-muted">
        <Link href={appPath(appId, { version: write.id })} className="link inline-block first-letter:uppercase">
          {versionLabel(write)}
        </Link>{" "}
        was stored <Time value={write.storedAt} />
        {!write.writer?.who && ", by a writer that was not recorded"}
      </span>
      <WriteCredit write={write} />
      {!isWholeDiff && <span className="text-fg-subtle">This diff is not of that write alone.</span>}
    </section>
  );
}
