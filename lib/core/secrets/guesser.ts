/** Weighs what looks generated against what is known: that it is an id after all, a secret, or a secret's hash. */
import { SECRET_TOKENS, type Secret, type SecretReason, secretToken } from "@/lib/core/terraform/value";
import type { Hasher } from "./model";
import { findGeneratedParts } from "./parts";
import type { SecretIndex } from "./secret-index";
import type { Span } from "./spans";

export class Guesser {
  private readonly hasher: Hasher;
  private readonly index: SecretIndex;

  constructor(hasher: Hasher, index: SecretIndex) {
    this.hasher = hasher;
    this.index = index;
  }

  /** The mask for a text that looks generated, unless something vouches for it. */
  maskFor(text: string): Secret | undefined {
    if (this.index.certainOnly) return undefined;
    const digest = this.hasher.text(text);
    if (this.index.isVouchedFor("generated", digest)) return undefined;
    return { $: "secret", reason: this.reasonFor(digest), digest };
  }

  partsOf(text: string): Span[] {
    return findGeneratedParts(text).flatMap((span) => {
      const mask = this.maskFor(text.slice(span.start, span.end));
      return mask ? [{ ...span, reason: mask.reason }] : [];
    });
  }

  revised(node: Secret): Secret {
    const reason = node.reason === "generated" ? this.reasonFor(node.digest) : node.reason;
    return reason === node.reason ? node : { ...node, reason };
  }

  withTokensRevised(text: string): string {
    return text.replace(SECRET_TOKENS, (token, reason: SecretReason, digest: string) =>
      reason === "generated" ? secretToken(this.reasonFor(digest), digest) : token,
    );
  }

  /** Only what its digest shows may decide, since that is all that is left of it once it is stored. */
  private reasonFor(digest: string): SecretReason {
    if (this.index.has("secret", digest)) return "copy";
    return this.index.isDigestOfHash(digest) ? "digest" : "generated";
  }
}
