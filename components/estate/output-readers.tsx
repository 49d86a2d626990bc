import type { ReactNode } from "react";
import { Callout } from "@/components/ui/callout";
import { listed, plural } from "@/lib/core/text/words";
import { readersOfOutputs } from "@/lib/insight/estate/output-links";
import type { Context } from "@/lib/platform/runtime/context";
import { AppLink } from "./app-link";

const READERS_SHOWN = 8;

interface OutputReadersProps {
  context: Context;
  appId: string;
  /** The names of the outputs that would change. */
  outputs: readonly string[];
}

/** Names the apps that a change of outputs reaches. Draws nothing if there are none. */
export async function OutputReaders({ context, appId, outputs }: OutputReadersProps): Promise<ReactNode> {
  const readers = await readersOfOutputs(context, appId, outputs);
  if (readers.length === 0) return null;
  const verb = readers.length === 1 ? "reads" : "read";
  return (
    <Callout tone="warning" title={`${plural(readers.length, "other app")} ${verb} outputs that this changes`}>
      <ul className="space-y-0.5">
        {readers.slice(0, READERS_SHOWN).map((reader) => (
          <li key={reader.app.id}>
            <AppLink app={reader.app} /> reads <code className="text-xs">{listed(reader.outputs)}</code>
          </li>
        ))}
      </ul>
      <p className="mt-1 text-fg-muted">
        Each gets the new values at its next plan.{" "}
        <a href={`/estate/outputs?app=${appId}`} className="link">
          See every reader
        </a>
      </p>
    </Callout>
  );
}
