import { createHash } from "node:crypto";

/** What Terraform keeps in DynamoDB beside a state. */
export function stateDigest(bytes: Uint8Array): string {
  return createHash("md5").update(bytes).digest("hex");
}
