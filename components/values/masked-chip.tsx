import { Lock } from "lucide-react";
import type { ReactNode } from "react";
import { HIDDEN_TEXT, type SecretReason, secretReasons } from "@/lib/core/terraform/value";

export function whyMasked(reasons: readonly SecretReason[]): string {
  return reasons.map((reason) => secretReasons[reason]).join("; ");
}

interface MaskedChipProps {
  reasons: readonly SecretReason[];
  /** Gives the reason in a tooltip only, for a chip in the middle of text. */
  brief?: boolean;
}

export function MaskedChip({ reasons, brief }: MaskedChipProps): ReactNode {
  const why = whyMasked(reasons);
  return (
    <>
      <span
        title={why ? `Masked because ${why}` : undefined}
        className="whitespace-nowrap rounded bg-muted px-1 py-px text-fg-muted"
      >
        <Lock aria-hidden className="-mt-0.5 mr-1 inline size-3" />
        {HIDDEN_TEXT}
      </span>
      {!brief && <span className="ml-2 font-sans text-fg-subtle">{why}</span>}
    </>
  );
}

/** Text in which each masked part is a chip. */
export function MaskedText({ text, reasons }: { text: string; reasons?: readonly SecretReason[] }): ReactNode {
  if (!reasons) return text;
  return text.split(HIDDEN_TEXT).map((part, position) => (
    <span key={position}>
      {position > 0 && <MaskedChip reasons={reasons} brief />}
      {part}
    </span>
  ));
}
