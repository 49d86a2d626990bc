import type { ReactNode } from "react";
import { leafText } from "@/lib/core/diff-view/text";
import { isBigNumber, isPartial, isSecret, isUnknown, type Shown } from "@/lib/core/terraform/value";
import { MaskedChip } from "./masked-chip";
import { type Rest, StringValue } from "./string-value";

/** A value without children. A list or map is only summarised: use `ValueTree` for those. */
export function LeafValue({ value, rest }: { value: Shown; rest?: Rest }): ReactNode {
  if (typeof value === "string" || isPartial(value)) return <StringValue value={value} rest={rest} />;
  if (isSecret(value)) return <MaskedChip reasons={[value.reason]} />;
  if (isUnknown(value)) {
    return (
      <span className="text-fg-muted italic">
        {leafText(value)}
        {value.sensitive && ", sensitive"}
      </span>
    );
  }
  const isLiteral = typeof value === "number" || typeof value === "boolean" || isBigNumber(value);
  return <span className={isLiteral ? "text-move" : "text-fg-subtle"}>{leafText(value)}</span>;
}
