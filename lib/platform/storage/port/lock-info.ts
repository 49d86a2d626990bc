import { randomUUID } from "node:crypto";

/** What the holder of a lock says about itself. None of it is verified, and a field it left out is empty. */
export interface LockInfo {
  /** Empty when the lock is not in Terraform's form. Such a lock still blocks. */
  id: string;
  /** Set where the store chose an id of its own, which is then the one that people see and `force-unlock` takes. */
  storeId?: string;
  operation: string;
  info: string;
  who: string;
  version: string;
  created: Date | null;
  /** `<bucket>/<state key>`. */
  path: string;
}

/** The source adds the path. */
export type LockRequest = Omit<LockInfo, "storeId" | "path">;

export function newLock({
  id = randomUUID(),
  operation,
  info,
  who,
}: Pick<LockInfo, "operation" | "info" | "who"> & { id?: string }): LockInfo {
  const created = new Date(Math.floor(Date.now() / 1000) * 1000);
  return { id, operation, info, who, version: "statehouse", created, path: "" };
}

export function shownId({ id, storeId }: Pick<LockInfo, "id" | "storeId">): string {
  return storeId ?? id;
}

/** Never throws: whatever is in a lock's place holds the lock. */
export function parseLock(body: Uint8Array | string): LockInfo {
  const fields = readFields(typeof body === "string" ? body : new TextDecoder().decode(body));
  const text = (name: string): string => {
    const value = fields[name];
    // PostgreSQL cannot store NUL.
    return typeof value === "string" ? value.replaceAll("\0", "\uFFFD") : "";
  };
  const created = new Date(text("Created"));
  return {
    id: text("ID"),
    operation: text("Operation"),
    info: text("Info"),
    who: text("Who"),
    version: text("Version"),
    // Go writes an unset time as year 1.
    created: created.getTime() > 0 ? created : null,
    path: text("Path"),
  };
}

function readFields(text: string): Record<string, unknown> {
  try {
    return Object(JSON.parse(text));
  } catch {
    return {};
  }
}

/** Byte for byte what Go would write, because OpenTofu's force-unlock compares it with its own rendering. */
export function serializeLock(lock: LockInfo): string {
  const fields = {
    ID: lock.id,
    Operation: lock.operation,
    Info: lock.info,
    Who: lock.who,
    Version: lock.version,
    Created: lock.created?.toISOString().replace(/\.?0*Z$/, "Z") ?? "0001-01-01T00:00:00Z",
    Path: lock.path,
  };
  // Other people's terminals print these fields, so control characters go. Go cannot keep a lone surrogate.
  const json = JSON.stringify(fields, (_name, value: unknown) =>
    typeof value === "string" ? value.replace(/[\p{Cc}\p{Cs}]/gu, " ") : value,
  );
  return json.replace(/[<>&\u2028\u2029]/g, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
