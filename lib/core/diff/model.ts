import type { Check, Identity } from "@/lib/core/terraform/model";
import type { Path, Shown } from "@/lib/core/terraform/value";

/** `unknown` is an action from a newer release; `Change.actions` then says which. */
export type Action = "create" | "update" | "replace" | "delete" | "move" | "import" | "forget" | "read" | "unknown";

/** A run of text; `changed` runs are highlighted. */
export interface Span {
  text: string;
  changed?: true;
}

export interface TextLine {
  op: "same" | "add" | "remove";
  spans: Span[];
}

/** One row of a diff. */
export interface AttributeChange {
  /** Runs on into embedded JSON and YAML. A list position is the old one for a removal, otherwise the new one. */
  path: Path;
  /** Where the same place was on the old side, if a list item on the way has another position there. */
  beforePath?: Path;
  /** The path for people, with list items named where they have an identity: `policy.Statement[Sid=Assets].Action`. */
  label: string;
  op: "add" | "remove" | "change";
  before?: Shown;
  after?: Shown;
  sensitive?: true;
  unknown?: true;
  forcesReplacement?: true;
  /** The encodings that the path passes through, outermost first. */
  within?: ("json" | "yaml" | "base64" | "gzip")[];
  /** Nothing but this differs. */
  only?: "whitespace" | "key-order" | "line-endings" | "formatting" | "order" | "now-sensitive" | "no-longer-sensitive";
  /** Besides the changed `lines`, the text changes between LF and CRLF. */
  lineEndingsToo?: true;
  /** A provider's harmless rewrite, such as null to `{}`. Folded by default. */
  noise?: true;
  /** For changed text: every line of both sides, with word highlights. One-line strings give a removal and an addition. */
  lines?: TextLine[];
}

export interface Change extends Omit<Identity, "key"> {
  /** `objectKey` of the address and deposed key: unique within a list of changes. */
  key: string;
  previousAddress?: string;
  /** `move` and `import` only when nothing else happens to the object. */
  action: Action;
  /** Terraform's own words, in a plan. They give the order of a replacement. */
  actions?: string[];
  importing?: Shown;
  /** Sentences: why it is replaced or deleted, that it became tainted, the evidence for a move. */
  notes: string[];
  /** Only Terraform's own records of the object differ, as `notes` says. Folded with the noise. */
  bookkeeping?: true;
  attributes: AttributeChange[];
  /** The whole object on each side, for the unchanged attributes and the raw view. Either side's secrets are masked in both. */
  before: Shown;
  after: Shown;
}

export interface OutputChange {
  name: string;
  action: "create" | "update" | "delete" | "unknown";
  sensitive: boolean;
  /** Says what changes when no row does. */
  note?: string;
  /** Paths start inside the output's value. */
  attributes: AttributeChange[];
}

/** Terraform's totals: a replacement is one add and one destroy. */
export interface Counts {
  add: number;
  change: number;
  destroy: number;
  import: number;
  forget: number;
}

/** Something the reader must know before the changes: an errored or targeted plan, a new lineage, a serial-only write. */
export interface Notice {
  level: "danger" | "warning" | "info";
  code: string;
  message: string;
}

export interface Diff {
  counts: Counts;
  /** In address order. */
  changes: Change[];
  outputs: OutputChange[];
  notices: Notice[];
}

/** How one plan differs from another. Notices name the variables and invocations too. */
export interface PlanComparison extends Diff {
  variableChanges: OutputChange[];
  invocationChanges: OutputChange[];
}

export interface PlanDiff extends Diff {
  /** Changes made outside Terraform, the relevant ones first. */
  drift: (Change & { relevant: boolean })[];
  deferred: (Change & { deferredBecause: string })[];
  invocations: { address: string; type: string; trigger: string; config: Shown; deferredBecause?: string }[];
  checks: Check[];
  variables: { name: string; value: Shown }[];
}

export function objectKey(object: { address: string; deposed?: string | null }): string {
  return object.deposed ? `${object.address} (deposed ${object.deposed})` : object.address;
}
