import { openFolderSource } from "./folder/source";
import type { Source } from "./port/source";
import { openS3Source } from "./s3/source";
import type { AnySourceSettings } from "./settings";

/** Touches neither disk nor network: a wrong setting shows as a StorageError from the first call. */
export function openSource(settings: AnySourceSettings): Source {
  return settings.kind === "s3" ? openS3Source(settings) : openFolderSource(settings);
}
