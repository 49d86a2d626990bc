/** States and plans after masking: what is stored, compared and, through `toShown`, displayed. */
import type * as z from "zod";
import type { Outline } from "./outline";
import type { checkSchema, modeSchema } from "./schemas";
import type { Trace } from "./trace";
import type { Path, Value } from "./value";

/** Names one object. Two objects are the same when `address` and `deposed` are. */
export interface Identity {
  /** As Terraform prints it. A secret used as a key is replaced by a stable stand-in. */
  address: string;
  deposed?: string;
  /** With instance keys; empty at the root. */
  module: string;
  mode: z.infer<typeof modeSchema>;
  type: string;
  name: string;
  key?: string | number;
  /** The source, such as `registry.terraform.io/hashicorp/aws`, or the short name in old files. */
  provider: string;
}

export interface Instance extends Identity {
  /** A keyed hash of the address, raw content and marks. Masking it further does not change it. */
  id: string;
  /** With `{value, type}` wrappers removed. */
  attributes: Value;
  /** The paths that Terraform itself marks sensitive, sorted. */
  marks: Path[];
  /** Resource addresses without instance keys. */
  dependencies: string[];
  tainted?: true;
  schemaVersion?: number;
  providerAlias?: string;
  /** The attributes are format 3's flat strings. */
  flat?: true;
  /** The provider's own identity object. */
  identity?: Value;
}

export interface Output {
  name: string;
  value: Value;
  /** Whether Terraform marks it sensitive. */
  sensitive: boolean;
  /** The digest that a `Secret` holding the same raw value has. */
  digest: string;
}

export type Check = z.infer<typeof checkSchema>;

export interface StateHeader {
  format: "v3" | "v4" | "show-json";
  serial: number | null;
  lineage: string | null;
  terraformVersion: string | null;
  /** The file was OpenTofu-encrypted, and opened with its passphrase. */
  encrypted: boolean;
}

export interface State extends StateHeader {
  kind: "state";
  /** Sorted by `compareIdentities`. */
  instances: Instance[];
  outputs: Output[];
  checks: Check[];
}

export interface PlannedChange<V = Value> extends Identity {
  previousAddress?: string;
  /** Terraform's own list, such as `["delete", "create"]`, unknown words included. */
  actions: string[];
  /** Terraform's `action_reason`. */
  reason?: string;
  /** Masked under the marks of both sides. Null on a create. */
  before: V;
  /** With an `Unknown` wherever `after_unknown` says so. Null on a delete or forget. */
  after: V;
  marksBefore: Path[];
  marksAfter: Path[];
  replacePaths: Path[];
  /** The id or identity being imported. */
  importing?: V;
  generatedConfig?: V;
  /** Types of the provisioners that this change will run, such as `local-exec`. */
  provisioners: string[];
  /** The object that it starts from is tainted. Earlier releases stored none. */
  tainted?: true;
}

export interface PlannedOutput<V = Value> {
  name: string;
  actions: string[];
  before: V;
  after: V;
  sensitive: boolean;
}

export interface Invocation<V = Value> {
  address: string;
  type: string;
  config: V;
  /** In words, such as "after aws_instance.web is created" or "invoked directly". */
  trigger: string;
  deferredBecause?: string;
}

/** `V` differs from `Value` only inside masking. */
export interface Plan<V = Value> {
  kind: "plan";
  terraformVersion: string | null;
  timestamp: string | null;
  errored: boolean;
  /** False for a targeted, deferred or errored plan. Null where the tool does not say. */
  complete: boolean | null;
  /** Without no-ops, unless they move or import. */
  changes: PlannedChange<V>[];
  /** Addresses of the managed objects that the plan leaves alone. */
  unchanged: string[];
  drift: PlannedChange<V>[];
  relevantAttributes: { resource: string; path: Path }[];
  deferred: { reason: string; change: PlannedChange<V> }[];
  /** No-ops included. */
  outputs: PlannedOutput<V>[];
  variables: { name: string; value: V }[];
  checks: Check[];
  invocations: Invocation<V>[];
  /** What each resource needs, from the configuration and the prior state. Addresses have no instance keys. */
  dependencies: { resource: string; on: string[] }[];
  /** Names and keyed hashes. Earlier releases stored none. */
  outline?: Outline;
  /** Keyed hashes of each marked text and number, to hide them in reports that come later. Earlier releases stored none. */
  markedDigests?: string[];
  /** The code behind the changes. Earlier releases stored none. */
  trace?: Trace<Value>;
  /** Keyed hashes of the raw meaning, part by part. Planning again with the same inputs gives the same ones. */
  meaning: Record<"changes" | "outputs" | "actions" | "variables" | "configuration", string>;
}
