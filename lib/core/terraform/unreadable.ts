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
  /** The cause alone, where the next step is to get another file, and so depends on where this one came from. */
  fault?: string;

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

const SOURCES = {
  state: "`terraform state pull`",
  plan: "`terraform show -json PLANFILE`",
  either: "`terraform show -json PLANFILE` or `terraform state pull`",
};

export function badFile(code: UnreadableCode, fault: string, kind: keyof typeof SOURCES = "either"): UnreadableError {
  const advice = `Make it again with ${SOURCES[kind]}, and save all of that output and nothing else.`;
  return Object.assign(new UnreadableError(code, `${fault} ${advice}`), { fault });
}
