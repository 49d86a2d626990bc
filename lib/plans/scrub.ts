import type { Runtime } from "@/lib/runtime/runtime";
import type { Knowledge, RawSecrets } from "@/lib/secrets/model";

export async function scrubPlansOf(
  _runtime: Runtime,
  _appId: string,
  _knowledge: Knowledge,
  _secrets: RawSecrets,
): Promise<void> {}
