/** One place where state is kept, as the variables and the config file describe it. */
interface CommonSettings {
  /** `s3://bucket/prefix`, or `embedded`. App ids derive from it, so it must stay the same across restarts. */
  id: string;
  /** Empty, or the start that every key of this source shares. */
  prefix: string;
  /** Terraform's `workspace_key_prefix`; `env:` by default. */
  workspacePrefixes: string[];
  /** Opens OpenTofu-encrypted state. */
  passphrase?: string;
  /** The HTTP backend, and an import through the server, may store here. A direct import has its own keys. */
  writable: boolean;
}

export interface S3Settings extends CommonSettings {
  kind: "s3";
  bucket: string;
  region: string;
  /** A full URL. It implies path style. */
  endpoint?: string;
  /** Unset: the SDK's usual chain. */
  credentials?: { accessKeyId: string; secretAccessKey: string; sessionToken?: string };
  /** Path of a PEM file. */
  caBundle?: string;
  /** It has an entry in the config file, whose fields outrank the variables. */
  inConfigFile?: true;
  lockTable?: { name: string; endpoint?: string; region?: string };
}

export interface FolderSettings extends CommonSettings {
  kind: "folder";
  directory: string;
}

export type SourceSettings = S3Settings | FolderSettings;
