/** Keeps a CI job signed in for as long as its command runs. */
import type { Identity } from "../ci/identity";

const RETRY_MS = 30_000;

export interface JobToken {
  token: string;
  expiresInSeconds: number;
}

/** Gives the token to send now. `prove` asks the CI service who this is, and `exchange` has the server accept that. */
export function keepSignedIn(
  identity: Pick<Identity, "fresh">,
  prove: () => Promise<string>,
  exchange: (proof: string) => Promise<JobToken>,
): () => Promise<string> {
  let held: { token: string; renewAt: number; expiresAt: number } | undefined;
  let renewing: Promise<string> | undefined;
  const stillValid = (): string | undefined => (held && Date.now() < held.expiresAt ? held.token : undefined);

  async function renew(): Promise<string> {
    const asked = Date.now();
    const { token, expiresInSeconds } = await exchange((!identity.fresh && stillValid()) || (await prove()));
    const life = expiresInSeconds * 1000;
    held = { token, renewAt: asked + life / 2, expiresAt: asked + life };
    return token;
  }

  return async () => {
    if (held && Date.now() < held.renewAt) return held.token;
    renewing ??= renew().finally(() => {
      renewing = undefined;
    });
    const current = stillValid();
    if (!current || !held) return renewing;
    // A slow or failing renewal must not hold up a heartbeat. It is tried again soon.
    held.renewAt = Math.min(Date.now() + RETRY_MS, held.expiresAt);
    renewing.catch(() => {});
    return current;
  };
}
