"use client";

import { type ReactNode, use } from "react";
import { ControlButton } from "@/components/masking/buttons";
import { type Candidate, type Control, candidatesIn, namedSpot, type Spot } from "@/components/masking/candidates";
import { useMaskingDialog } from "@/components/masking/scope";
import { useAction } from "@/components/ui/use-action";
import type { ChangeDetail, Row, Sides } from "@/lib/core/diff-view/model";
import type { Path } from "@/lib/core/terraform/value";
import { fetchAnswer, SourceContext } from "./answers";

export function spotIn({ section, address }: ChangeDetail, path: Path): Spot {
  if (section === "outputs") return namedSpot("output", path);
  if (section === "variable-changes") return namedSpot("var", path);
  return { resource: address, path, beyondRules: section === "invocations" || section === "invocation-changes" };
}

/** The new side first. */
function candidatesOf(change: ChangeDetail, row: Row, { before, after }: Sides, control: Control): Candidate[] {
  const spotAt = (path: Path): Spot => ({
    ...spotIn(change, path),
    ...(row.within?.includes("yaml") && { beyondRules: true }),
  });
  const current = candidatesIn(after, spotAt(row.path), control);
  const old = candidatesIn(before, spotAt(row.beforePath ?? row.path), control).filter(
    ({ label, text }) => !current.some((other) => other.label === label && other.text === text),
  );
  if (current.length === 0 || old.length === 0) return [...current, ...old];
  const sided = (side: string, all: Candidate[]): Candidate[] =>
    all.map((one) => ({ ...one, label: `${side}: ${one.label}` }));
  return [...sided("New", current), ...sided("Old", old)];
}

interface RowMaskingProps {
  change: ChangeDetail;
  row: Row;
  /** Asks for the row's values in full, since those that came with it may be shortened. */
  query: string;
}

/** An admin's buttons for the values in a row. */
export function RowMasking({ change, row, query }: RowMaskingProps): ReactNode {
  const open = useMaskingDialog();
  const source = use(SourceContext);
  const { run, error } = useAction(
    async (control: Control) =>
      open?.(control, candidatesOf(change, row, await fetchAnswer<Sides>(source, query), control)),
    { refresh: false },
  );
  if (!open) return null;
  const offers = (control: Control): boolean =>
    (control === "mark" && row.text !== undefined) || candidatesOf(change, row, row, control).length > 0;
  return (
    <>
      {error && (
        <span role="alert" className="self-center px-2 font-sans text-danger">
          {error}
        </span>
      )}
      {(["exempt", "mark"] as const).filter(offers).map((control) => (
        <ControlButton key={control} control={control} label={row.label} onClick={() => run(control)} />
      ))}
    </>
  );
}
