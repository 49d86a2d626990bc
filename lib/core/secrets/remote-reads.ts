/** What a plan read through `terraform_remote_state`, with keyed hashes in place of the outputs' values. */
import { openRaw, type RawPlan } from "@/lib/core/terraform/raw";
import { entriesOf, isMap, type Unmasked } from "@/lib/core/terraform/value";
import { digestOf } from "./digest";
import type { Hasher } from "./model";

export interface ReadOutput {
  name: string;
  /** As in `Output`. */
  digest: string;
  /** The data source's `defaults` give this value too, so the other state need not hold it. */
  isDefault?: true;
}

export interface RemoteRead<Target> {
  target: Target;
  /** Empty if it is read only at apply. */
  outputs: ReadOutput[];
}

function digestsIn(attributes: Unmasked, name: string, hasher: Hasher): [string, string][] {
  const values = isMap(attributes) ? attributes[name] : undefined;
  const held = isMap(values) ? entriesOf(values) : [];
  // Terraform stores no output that is null.
  return held.flatMap(([output, value]) => (value === null ? [] : [[output, digestOf(value, hasher)]]));
}

/** `locate` is given the data source's raw attributes, and must keep only what names a state. */
export function remoteReadsOf<Target>(
  plan: RawPlan,
  hasher: Hasher,
  locate: (attributes: Unmasked) => Target,
): RemoteRead<Target>[] {
  const isRemoteState = ({ type }: { type: string }): boolean => type === "terraform_remote_state";
  const readAtApply = plan.changes.filter((change) => isRemoteState(change) && change.actions.includes("read"));
  const readNow = plan.copies.filter(
    (copy) => isRemoteState(copy) && !readAtApply.some(({ address }) => address === copy.address),
  );
  return [
    ...readAtApply.map(({ after }) => ({ target: locate(openRaw(after)), outputs: [] })),
    ...readNow.map((copy) => {
      const attributes = openRaw(copy.attributes);
      const defaults = new Map(digestsIn(attributes, "defaults", hasher));
      const outputs = digestsIn(attributes, "outputs", hasher).map(
        ([name, digest]): ReadOutput => ({ name, digest, ...(defaults.get(name) === digest && { isDefault: true }) }),
      );
      return { target: locate(attributes), outputs };
    }),
  ];
}
