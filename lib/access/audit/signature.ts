import { createHmac } from "node:crypto";

type Purpose = "entry" | "checkpoint" | "log" | "owner";

/** Made with the hash key, which the database holds only wrapped. Stored logs depend on this exact form. */
export function sign(hashKey: Buffer, purpose: Purpose, text: string): string {
  const key = createHmac("sha256", hashKey).update(`statehouse audit ${purpose}`).digest();
  return createHmac("sha256", key).update(text).digest("hex");
}
