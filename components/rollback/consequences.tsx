import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { CopyButton } from "@/components/ui/copy-button";
import { Link } from "@/components/ui/link";
import { planPath } from "@/lib/review/plans/links";
import type { Impact } from "@/lib/writes/rollback/impact";
import type { Effects } from "@/lib/writes/rollback/preview";

const SHOWN = 200;

interface ConsequenceProps {
  title: string;
  none?: string;
  meaning: string;
  items: { key: string; content: ReactNode }[];
  children?: ReactNode;
}

function Consequence({ title, none, meaning, items, children }: ConsequenceProps): ReactNode {
  const any = items.length > 0;
  return (
    <section aria-label={title} className="space-y-2 px-4 py-3">
      <div className="flex flex-wrap items-center gap-x-2">
        <h3 className="font-semibold">{title}</h3>
        {any ? (
          <Badge tone="warning">{items.length.toLocaleString("en")}</Badge>
        ) : (
          <p className="text-fg-subtle">{none}</p>
        )}
      </div>
      {any && (
        <>
          <p className="text-fg-muted">{meaning}</p>
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
          <ul tabIndex={0} className="wrap-anywhere max-h-44 space-y-1 overflow-y-auto text-xs">
            {items.slice(0, SHOWN).map(({ key, content }) => (
              <li key={key}>{content}</li>
            ))}
            {items.length > SHOWN && (
              <li className="text-fg-subtle">and {(items.length - SHOWN).toLocaleString("en")} more, in the diff</li>
            )}
          </ul>
          {children}
        </>
      )}
    </section>
  );
}

function addressItems(addresses: string[]): ConsequenceProps["items"] {
  return addresses.map((address) => ({ key: address, content: <code>{address}</code> }));
}

function ImportBlocks({ code }: { code: string }): ReactNode {
  return (
    <div className="relative rounded-md border bg-subtle">
      <pre
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
        className="wrap-anywhere max-h-44 overflow-y-auto whitespace-pre-wrap py-2 pr-10 pl-3 text-xs leading-5"
      >
        <code>{code}</code>
      </pre>
      <CopyButton text={code} label="Copy import blocks" className="absolute top-1.5 right-4" />
    </div>
  );
}

/** The import blocks are needed after the rollback, when the preview is gone. */
export function LeftOrphaned({ impact: { orphaned, importBlocks } }: { impact: Impact }): ReactNode {
  return (
    <Card>
      <Consequence
        title="Left orphaned"
        none="Nothing, so there is nothing to import."
        meaning="These existed, but the restored state does not know them. To keep them, add the import blocks before the next apply."
        items={addressItems(orphaned)}
      >
        <ImportBlocks code={importBlocks} />
      </Consequence>
    </Card>
  );
}

export function Consequences({ effects, partial }: { effects: Effects; partial: boolean }): ReactNode {
  const updated = effects.diff.changes.filter(
    ({ mode, action, bookkeeping }) => mode === "managed" && action === "update" && !bookkeeping,
  );
  return (
    <Card className="divide-y">
      <Consequence
        title="Updates undone"
        none="No resource gets old values back."
        meaning="The state forgets how these were changed, and the real objects stay as they are. Where the provider cannot check, the next plan makes the change again."
        items={addressItems([...new Set(updated.map(({ address }) => address))])}
      />
      <Consequence
        title="Orphaned"
        none="No object is forgotten."
        meaning="These keep running, but Terraform forgets them. A plan will offer to create them again, or never mention them. To keep them, add the import blocks; some types take an import id other than their id."
        items={addressItems(effects.orphaned)}
      >
        <ImportBlocks code={effects.importBlocks} />
      </Consequence>
      <Consequence
        title="Back in the state"
        none="Nothing destroyed comes back."
        meaning={
          partial
            ? "Terraform manages these again, which is right if they still exist. If one was destroyed and its provider cannot check, as with a random password, no plan will notice."
            : "These have been destroyed or removed since, but the state will say that they exist. Where the provider cannot check, as with a random password, no plan will notice."
        }
        items={addressItems(effects.resurrected)}
      />
      <Consequence
        title="Secrets that revert"
        none="No secret goes back."
        meaning="The state will hold the old values, and the next apply may put them back in use."
        items={effects.revertedSecrets.map(({ address, attributes }) => ({
          key: address,
          content: (
            <code>
              {address} <span className="text-fg-subtle">{attributes.join(", ")}</span>
            </code>
          ),
        }))}
      />
      <Consequence
        title="Plans that go stale"
        none="No plan goes stale."
        meaning="They must be planned again before they can be applied."
        items={effects.stalePlans.map(({ id, title }) => ({
          key: id,
          content: (
            <Link href={planPath(id)} className="link text-sm">
              {title}
            </Link>
          ),
        }))}
      />
    </Card>
  );
}
