/** How commands talk to a running Statehouse. */
import { visible } from "@/lib/core/report/lines";

const DEFAULT_TIMEOUT_MS = 120_000;

/** These come before Statehouse sees the request, so they have no message of its own. */
const TOO_LARGE: Record<number, string> = {
  413: "the upload is too large. Raise the proxy's limit on request bodies.",
  414: "the request's address is too long. Shorten the options that were given.",
  431: "the request's address or headers are too long. Shorten the options that were given, and check STATEHOUSE_TOKEN.",
};

export class ClientError extends Error {
  constructor(
    /** 0 when no answer came. */
    readonly status: number,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }

  /** The same request may well succeed later. */
  get passing(): boolean {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

export interface RequestOptions {
  /** GET, or POST when there is a body. */
  method?: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  query?: Record<string, string | number | undefined>;
  /** Bytes and forms are sent as they are, anything else as JSON. */
  body?: unknown;
  headers?: Record<string, string>;
  timeoutMs?: number;
}

export interface Client {
  /** Without a trailing slash. */
  url: string;
  /** `path` leaves out `/api/v1`. Any answer but a 2xx throws a `ClientError`. */
  request<T = unknown>(path: string, options?: RequestOptions): Promise<T>;
}

function addressFrom(text: string | undefined): string {
  if (!text) throw new Error("STATEHOUSE_URL is not set. Set it to the dashboard's address.");
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new Error("STATEHOUSE_URL must be an address such as https://statehouse.example.com, without a password.");
  }
  return url.origin + url.pathname.replace(/\/+$/, "");
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function refusal(url: string, status: number, answer: unknown): ClientError {
  if (status >= 300 && status < 400) {
    const message = `${url} answered with a redirect, which is never followed. Set STATEHOUSE_URL to the final address, and let /api past any sign-in proxy.`;
    return new ClientError(status, "redirect", message);
  }
  if (status === 401) {
    const message = `${url} did not accept STATEHOUSE_TOKEN. It may have expired or been revoked; ask an admin for a new one.`;
    return new ClientError(status, "unauthenticated", message);
  }
  const { code, message } = (answer as { error?: { code?: unknown; message?: unknown } } | undefined)?.error ?? {};
  if (typeof code === "string" && typeof message === "string") return new ClientError(status, code, visible(message));
  const excess = TOO_LARGE[status];
  if (excess)
    return new ClientError(status, "too-large", `${url}, or a proxy before it, answered ${status}: ${excess}`);
  return new ClientError(
    status,
    "unexpected",
    `${url} answered ${status}, but not as Statehouse does. Check STATEHOUSE_URL.`,
  );
}

function unreachable(url: string, error: Error): ClientError {
  const cause = error.cause as NodeJS.ErrnoException | undefined;
  const why = error.name === "TimeoutError" ? "no answer in time" : (cause?.code ?? cause?.message ?? error.message);
  return new ClientError(0, "unreachable", `${url} cannot be reached (${why}). Check STATEHOUSE_URL and the network.`);
}

export function createClient(environment: Record<string, string | undefined> = process.env): Client {
  const url = addressFrom(environment.STATEHOUSE_URL?.trim());
  const token = environment.STATEHOUSE_TOKEN?.trim();
  if (!token) throw new Error("STATEHOUSE_TOKEN is not set. An admin can make a token under Settings.");
  // Otherwise `fetch` would quote the token in its error.
  if (!/^[\x21-\x7e]+$/.test(token))
    throw new Error("STATEHOUSE_TOKEN holds spaces or other stray characters. Copy it again.");

  async function request<T>(path: string, options: RequestOptions = {}): Promise<T> {
    const { body, headers, query = {}, timeoutMs = DEFAULT_TIMEOUT_MS } = options;
    const target = new URL(`${url}/api/v1${path}`);
    for (const [name, value] of Object.entries(query)) {
      if (value !== undefined) target.searchParams.set(name, String(value));
    }
    let status: number;
    let text: string;
    try {
      const response = await fetch(target, {
        method: options.method ?? (body === undefined ? "GET" : "POST"),
        headers: {
          authorization: `Bearer ${token}`,
          "user-agent": "statehouse-cli",
          ...(body !== undefined && !(body instanceof FormData) && { "content-type": "application/json" }),
          ...headers,
        },
        body: body instanceof Uint8Array || body instanceof FormData ? (body as BodyInit) : JSON.stringify(body),
        redirect: "manual",
        signal: AbortSignal.timeout(timeoutMs),
      });
      status = response.status;
      text = await response.text();
    } catch (error) {
      throw unreachable(url, error as Error);
    }
    const answer = parsed(text);
    if (status >= 300 || (answer === undefined && status !== 204)) throw refusal(url, status, answer);
    return answer as T;
  }

  return { url, request };
}
