import { FolderStorage } from "./folder/folder-storage";
import type { SourceSettings } from "./port/source-settings";
import type { Storage } from "./port/storage";
import { S3Storage } from "./s3/s3-storage";

/** Touches neither disk nor network: a wrong setting shows as a StorageError from the first call. */
export function openStorage(settings: SourceSettings): Storage {
  return settings.kind === "s3" ? new S3Storage(settings) : new FolderStorage(settings.directory);
}
