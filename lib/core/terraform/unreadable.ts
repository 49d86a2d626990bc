export type UnreadableCode =
  /** Zero bytes: no state yet. */
  | "empty"
  /** No passphrase, a wrong one, or a key provider that takes none. */
  | "encrypted"
  /** Well-formed, but unrelated to Terraform. */
  | "not-terraform"
  | "not-json"
  | "truncated"
  | "too-large"
  /** It needs more than a worker has, so it is read again on the next start. */
  | "out-of-memory"
  | "too-deep"
  /** A state where a plan is wanted, or the reverse. */
  | "wrong-kind"
  | "binary-plan"
  | "event-stream"
  | "text-plan"
  | "backend-pointer"
  | "unsupported-version"
  /** A state or plan with a part of the wrong form. */
  | "malformed";

/** What an encrypted state shows without its key. */
export interface Envelope {
  serial: number | null;
  lineage: string | null;
}

/** A file that cannot be read. The message names the cause and the next step, and never quotes the file. */
export class UnreadableError extends Error {
  override readonly name = "UnreadableError";
  readonly code: UnreadableCode;
  readonly envelope?: Envelope;

  constructor(code: UnreadableCode, message: string, envelope?: Envelope) {
    super(message);
    this.code = code;
    if (envelope) this.envelope = envelope;
  }
}

/** By name, since each bundle has its own copy of the class. */
export function isUnreadable(error: unknown): error is UnreadableError {
  return typeof error === "object" && error !== null && "name" in error && error.name === "UnreadableError";
}
