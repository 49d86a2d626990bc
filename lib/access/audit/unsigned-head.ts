import { isNull } from "drizzle-orm";
import type { Queryable } from "@/lib/platform/db/database";
import { type Keys, saveKeys } from "@/lib/platform/runtime/keys";
import { auditEntries } from "./tables";
import { newestEntry } from "./walk";

/** Once, after an upgrade: fixes which entries may be unsigned, so that stripping the signatures of others shows. */
export async function sealUnsignedHead(db: Queryable, keys: Keys, secret: string): Promise<Keys> {
  if (keys.unsignedHead !== undefined) return keys;
  const newest = await newestEntry(db, isNull(auditEntries.signature));
  const sealed = { ...keys, unsignedHead: newest?.hash ?? "" };
  await saveKeys(db, sealed, secret);
  return sealed;
}
