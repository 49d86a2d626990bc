/** Whether Terraform would take a file for a state. Looser than Statehouse's reader, which must never block a write. */
import { asBuffer } from "@/lib/core/terraform/bytes";

export interface StateFacts {
  serial: number | null;
  lineage: string | null;
}

function parse(bytes: Uint8Array): Record<string, unknown> {
  try {
    return Object(JSON.parse(asBuffer(bytes).toString()));
  } catch {
    return {};
  }
}

/** Null if it is not a state as it stands. OpenTofu leaves an encrypted state's serial and lineage readable. */
export function stateFacts(bytes: Uint8Array): StateFacts | null {
  const document = parse(bytes);
  const has = (...names: string[]): boolean => names.some((name) => document[name] !== undefined);
  const encrypted = has("encrypted_data") && has("serial", "lineage");
  const plain = typeof document.version === "number" && has("serial", "lineage", "terraform_version", "resources");
  const pointer = has("backend", "state_store") && !has("resources", "modules");
  if (!(encrypted || plain) || pointer) return null;
  const { serial, lineage } = document;
  return { serial: typeof serial === "number" ? serial : null, lineage: typeof lineage === "string" ? lineage : null };
}

/** Whether `later` could have been made from `earlier`. Serials may skip. */
export function follows(later: StateFacts, earlier: StateFacts): boolean {
  return later.lineage === earlier.lineage && (later.serial ?? 0) > (earlier.serial ?? -1);
}
