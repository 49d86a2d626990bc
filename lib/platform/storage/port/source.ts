/** A source is the only part that knows its backend. The rest of Statehouse sees this interface. */
import type { Locks } from "./locks";
import type { SourceSettings } from "./source-settings";
import type { Storage } from "./storage";

export interface Source {
  id: string;
  settings: SourceSettings;
  /** For reading, and for Statehouse's own objects. A state is written through `locks`. */
  storage: Storage;
  keys: KeyLayout;
  locks: Locks;
  /** Absent for the folder store, which Terraform reaches only through Statehouse. */
  backend?: DirectBackend;
  close(): void;
}

/** How keys map to apps and workspaces. */
export interface KeyLayout {
  /** What to list to find every app. The first is the source's own; the credentials may not reach the others. */
  prefixes: string[];
  includes(key: string): boolean;
  /** `maybe` needs a look at the object's first bytes. */
  isState(key: string): "yes" | "no" | "maybe";
  nameOf(key: string): { name: string; workspace: string };
  /** Where a state that is known only by name may lie, best first. `file` is relative to the source's prefix. */
  keysFor(file: string, workspace: string | undefined): string[];
  /** A listing of `prefix` shows the state and what its backend keeps beside it, and none of that sorts after `last`. */
  rangeOf(key: string): { prefix: string; last: string };
}

/** How Terraform reaches a source by itself. */
export interface DirectBackend {
  /** As in `backend "TYPE"`. */
  type: string;
  /** The bucket or container, as a `BackendTarget` names it. */
  bucket: string;
  /** The block that uses this key, and the workspace to select with it, if any. */
  blockFor(key: string, workspace: string): { text: string; workspace?: string };
  /** Any one of these turns versioning on. */
  versioningCommands: string[];
}
