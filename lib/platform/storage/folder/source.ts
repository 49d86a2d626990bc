import type { Source } from "../port/source";
import type { SourceSettings } from "../port/source-settings";
import { s3Layout } from "../s3/layout";
import { s3Locks } from "../s3/locks";
import { FolderStorage } from "./folder-storage";

export interface FolderSettings extends SourceSettings {
  kind: "folder";
  directory: string;
  workspacePrefixes: string[];
  /** Dates each write, for sample data. */
  clock?: () => Date;
}

/** Its keys and lock files are the S3 backend's, so that its states can move to a bucket as they are. */
export function openFolderSource(settings: FolderSettings): Source {
  const storage = new FolderStorage(settings.directory, settings.clock);
  const locks = s3Locks({ storage }, (key) => key);
  return { id: settings.id, settings, storage, keys: s3Layout(settings), locks, close: () => storage.close() };
}
