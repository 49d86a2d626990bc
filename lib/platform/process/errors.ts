const statuses = {
  invalid: 400,
  unauthenticated: 401,
  forbidden: 403,
  "not-found": 404,
  conflict: 409,
  "too-large": 413,
  "too-many": 429,
  unavailable: 503,
} as const;

export type ErrorKind = keyof typeof statuses;

/** A refusal meant for the caller. Its message names the cause and the next step, and holds no attribute value. */
export class ServiceError extends Error {
  override readonly name = "ServiceError";
  readonly kind: ErrorKind;
  readonly status: number;
  readonly code: string;
  /** The message for the audit log, whose readers may not see every app that the caller may. */
  readonly forAnyReader: string;

  constructor(kind: ErrorKind, message: string, code: string = kind, forAnyReader = message) {
    super(message);
    this.kind = kind;
    this.status = statuses[kind];
    this.code = code;
    this.forAnyReader = forAnyReader;
  }
}

/** By name, because the command and the web app are separate bundles with a class each. */
export function isServiceError(error: unknown, kind?: ErrorKind): error is ServiceError {
  if (!(error instanceof Error) || error.name !== "ServiceError") return false;
  return kind === undefined || (error as ServiceError).kind === kind;
}

/** For logs. A failed query's own message lists its parameters, so only its cause is kept. */
export function describeError(error: unknown): string {
  if (!(error instanceof Error)) return "unknown error";
  if ("params" in error && "query" in error) return `database: ${describeError(error.cause)}`;
  return error.message || ((error as NodeJS.ErrnoException).code ?? error.name);
}
