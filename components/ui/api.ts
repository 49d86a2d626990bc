import { EDIT_CONFLICT } from "@/lib/core/types/edit";
import { inFormWords } from "./form-words";

const PREFIX = "/api/v1";

export class ApiError extends Error {
  constructor(
    /** 0 when no answer came. */
    readonly status: number,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

interface ApiOptions {
  /** GET, or POST when there is a body. */
  method?: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  /** Sent as JSON, except that a file or form is sent as it is. */
  body?: unknown;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

async function errorFrom(response: Response): Promise<ApiError> {
  const answer: { error?: { code?: string; message?: string } } | null = await response.json().catch(() => null);
  const message = answer?.error?.message ?? `The server answered ${response.status}. Try again in a moment.`;
  const code = answer?.error?.code ?? "unexpected";
  return new ApiError(response.status, code, code === "invalid" ? inFormWords(message) : message);
}

/** Calls the API from the browser. `path` may leave out `/api/v1`. */
export async function api<T = unknown>(path: string, { method, body, headers, signal }: ApiOptions = {}): Promise<T> {
  const asIs = body === undefined || body instanceof Blob || body instanceof FormData;
  const response = await fetch(path.startsWith("/api/") ? path : PREFIX + path, {
    method: method ?? (body === undefined ? "GET" : "POST"),
    headers: { ...(!asIs && { "content-type": "application/json" }), ...headers },
    body: asIs ? body : JSON.stringify(body),
    signal,
  }).catch((cause: unknown) => {
    if (signal?.aborted) throw cause;
    throw new ApiError(0, "unreachable", "Statehouse could not be reached. Check your connection and try again.");
  });
  if (!response.ok) throw await errorFrom(response);
  const text = await response.text();
  return text === "" ? (undefined as T) : JSON.parse(text);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function isEditConflict(error: unknown): boolean {
  return error instanceof ApiError && error.code === EDIT_CONFLICT;
}
