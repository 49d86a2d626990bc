import { BadgeCheck } from "lucide-react";
import type { ReactNode } from "react";
import { operationName } from "@/lib/state/apps/version-words";
import type { VersionJson } from "@/lib/state/browse/version-json";

/** `brief` leaves the operation to the tooltip. */
export function Writer({ writer, brief }: { writer: VersionJson["writer"]; brief?: boolean }): ReactNode {
  if (!writer) {
    return (
      <span
        className="text-fg-subtle"
        title="No lock file was held when this was written. Set use_lockfile = true to record writers."
      >
        Not recorded
      </span>
    );
  }
  const source = `${operationName(writer.operation)}, ${writer.verified ? "verified by Statehouse" : "named by Terraform’s lock"}`;
  return (
    <span title={source} className="wrap-anywhere">
      {writer.who}
      {writer.verified && (
        <BadgeCheck role="img" aria-label="verified" className="ml-1 inline size-3.5 align-[-2px] text-success" />
      )}
      {!brief && <span className="block text-fg-subtle text-xs">{operationName(writer.operation)}</span>}
    </span>
  );
}

/** Said once, under a list of writers. */
export function WriterCaveat(): ReactNode {
  return (
    <p className="text-fg-subtle text-xs">
      Statehouse has verified the names marked{" "}
      <BadgeCheck role="img" aria-label="with a tick" className="inline size-3.5 align-[-3px] text-success" />. Any
      other is what the client wrote in Terraform’s lock.
    </p>
  );
}
