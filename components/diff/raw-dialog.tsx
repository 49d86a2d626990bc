"use client";

import { type ReactNode, useMemo, useState } from "react";
import { CopyButton } from "@/components/ui/copy-button";
import { Dialog } from "@/components/ui/dialog";
import { useUrlState } from "@/components/ui/use-url-state";
import { MoreButton } from "@/components/values/more-button";
import type { Sides } from "@/lib/core/diff-view/model";
import { ask } from "@/lib/core/diff-view/query";
import { stringifyExact, toPlain } from "@/lib/core/terraform/shown";
import type { Shown } from "@/lib/core/terraform/value";
import { plural } from "@/lib/core/text/words";
import { useAnswer } from "./answers";
import { Waiting } from "./fold-button";

const CHARACTERS_PER_STEP = 30_000;

function RawSide({ title, value }: { title: string; value: Shown }): ReactNode {
  const json = useMemo(() => stringifyExact(toPlain(value), 2), [value]);
  const [length, setLength] = useState(CHARACTERS_PER_STEP);
  return (
    <section aria-label={title} className="min-w-0 rounded-md border bg-subtle px-3 pb-2">
      <div className="flex items-center justify-between py-1.5">
        <h3 className="font-medium text-fg-muted text-xs">{title}</h3>
        <CopyButton text={json} label={`Copy ${title.toLowerCase()}`} />
      </div>
      <pre className="wrap-anywhere whitespace-pre-wrap text-xs leading-5">{json.slice(0, length)}</pre>
      {json.length > length && (
        <MoreButton onClick={() => setLength(length + CHARACTERS_PER_STEP)}>
          Show more ({plural(json.length - length, "character")} left)
        </MoreButton>
      )}
    </section>
  );
}

/** Open while the URL has `raw=SECTION:KEY`. */
export function RawDialog(): ReactNode {
  const [raw, setRaw] = useUrlState("raw");
  const [, section, resource] = /^([^:]+):(.+)$/s.exec(raw) ?? [];
  const { value, ...waiting } = useAnswer<Sides>(resource && ask("object", { section, resource }));
  if (!resource) return null;
  return (
    <Dialog
      wide
      open
      onOpenChange={() => setRaw(null)}
      title={<code>{resource}</code>}
      description="The whole object as JSON, with secrets masked."
    >
      {value ? (
        <div className="grid gap-3 md:grid-cols-2">
          <RawSide title="Before" value={value.before ?? null} />
          <RawSide title="After" value={value.after ?? null} />
        </div>
      ) : (
        <Waiting {...waiting} />
      )}
    </Dialog>
  );
}
