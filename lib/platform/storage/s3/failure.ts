/** What an error from the SDK, the server or the socket tells us. */
export interface Failure {
  /** The server's error code, or else the error's class. */
  name: string;
  /** Node's code, such as ECONNREFUSED. */
  code: string;
  /** To match against and never to show: it can quote a response body or a key id. */
  text: string;
  status?: number;
  /** The region that the server says is right. */
  region?: string;
}

interface SdkError extends Error {
  code?: unknown;
  Region?: string;
  $responseBodyText?: string;
  $metadata?: { httpStatusCode?: number };
  $response?: { statusCode?: number; headers?: Record<string, string> };
}

export function readFailure(thrown: unknown): Failure {
  const error = Object(thrown) as Partial<SdkError>;
  const region = error.Region || error.$response?.headers?.["x-amz-bucket-region"];
  return {
    name: error.name ?? "Error",
    code: typeof error.code === "string" ? error.code : "",
    text: `${error.message ?? ""} ${error.$responseBodyText?.slice(0, 500) ?? ""}`,
    status: error.$metadata?.httpStatusCode ?? error.$response?.statusCode,
    region: region !== undefined && /^[\w-]{1,64}$/.test(region) ? region : undefined,
  };
}

const TRANSIENT_CODES = new Set(["ECONNRESET", "EPIPE", "ETIMEDOUT", "EAI_AGAIN", "ERR_STREAM_PREMATURE_CLOSE"]);
const TRANSIENT_NAMES = new Set([
  "TimeoutError",
  "RequestTimeout",
  "IncompleteBody",
  "BadDigest",
  "ConditionalRequestConflict",
  "OperationAborted",
  "ThrottlingException",
  "ProvisionedThroughputExceededException",
  "RequestLimitExceeded",
  "TransactionConflictException",
  // The SDK corrects its clock from the refusal.
  "RequestTimeTooSkewed",
]);

export function isTransient({ name, code, status = 0 }: Failure): boolean {
  return TRANSIENT_CODES.has(code) || TRANSIENT_NAMES.has(name) || status === 429 || (status >= 500 && status !== 501);
}
