const DEFAULT_SECONDS = 60;
/** No forge counts over more than an hour, so a longer wait is a wrong clock. */
const LONGEST_SECONDS = 3700;

function secondsAskedFor(headers: Headers): number | undefined {
  // By the forge's clock, which may differ from ours.
  const now = Date.parse(headers.get("date") ?? "") || Date.now();
  const retryAfter = headers.get("retry-after");
  if (retryAfter) return /^[\d.]+$/.test(retryAfter) ? Number(retryAfter) : (Date.parse(retryAfter) - now) / 1000;
  const prefix = ["x-ratelimit", "ratelimit"].find((name) => headers.get(`${name}-remaining`) === "0");
  return prefix && headers.has(`${prefix}-reset`) ? Number(headers.get(`${prefix}-reset`)) - now / 1000 : undefined;
}

/** How long to leave the forge alone after this answer. Azure DevOps may ask for that along with a success. */
export function pauseSeconds({ status, headers }: Pick<Response, "status" | "headers">, body: string): number {
  const asked = secondsAskedFor(headers);
  if (asked !== undefined && Number.isFinite(asked)) return Math.min(Math.max(asked, 1), LONGEST_SECONDS);
  // GitHub's secondary limits are told from a lack of permission only by their words.
  return status === 429 || (status === 403 && /rate limit|abuse detection/i.test(body)) ? DEFAULT_SECONDS : 0;
}
