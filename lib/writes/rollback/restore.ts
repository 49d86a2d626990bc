/** Makes the bytes that a rollback writes. Pure. */

import { sameInstance } from "@/lib/core/secrets/digest";
import { asBuffer, decodeBytes } from "@/lib/core/terraform/bytes";
import { decrypt, reencrypt } from "@/lib/core/terraform/encryption";
import { closingQuote } from "@/lib/core/terraform/exact-json";
import type { Passphrase } from "@/lib/core/terraform/passphrase";
import { objectName, type RawInstance, type RawState } from "@/lib/core/terraform/raw";
import { readState } from "@/lib/core/terraform/read";
import { UnreadableError } from "@/lib/core/terraform/unreadable";
import { spliceInstances } from "./splice";

export interface Restoration {
  target: Uint8Array;
  serial: number;
  /** An encrypted state whose key seals the result. */
  envelope?: Uint8Array;
  passphrase?: Passphrase;
}

/** Where the value of each top-level `serial` is. Go matches a field's name in any case. */
function serialSpans(text: string): [start: number, end: number][] {
  const spans: [number, number][] = [];
  const value = /(\s*:\s*)([^\s,}]*)/y;
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === "{" || character === "[") depth++;
    else if (character === "}" || character === "]") depth--;
    else if (character === '"') {
      const end = closingQuote(text, at);
      if (end < 0) break;
      value.lastIndex = end + 1;
      const found = depth === 1 ? value.exec(text) : null;
      if (found && JSON.parse(text.slice(at, end + 1)).toLowerCase() === "serial") {
        spans.push([end + 1 + (found[1] ?? "").length, value.lastIndex]);
      }
      at = end;
    }
  }
  return spans;
}

/** Edits the text, since parsing and printing would round big numbers. Latin-1 keeps every other byte as it is. */
function withSerial(state: Buffer, serial: number): Buffer {
  const text = state.toString("latin1");
  const [span, ...others] = serialSpans(text);
  if (!span || others.length > 0 || !/^\d+$/.test(text.slice(...span))) {
    throw new UnreadableError("malformed", "It does not have exactly one whole-number serial. Choose another version.");
  }
  return Buffer.concat([state.subarray(0, span[0]), Buffer.from(String(serial)), state.subarray(span[1])]);
}

/** Statehouse also reads gzip, UTF-16 and a byte order mark, and Terraform does not. */
function asTerraformReads(bytes: Uint8Array): Buffer {
  const [original, text] = [asBuffer(bytes), decodeBytes(bytes)];
  const saved = original.toString("utf8");
  const bare = /^[ \t\r\n]*\{/.test(saved) && saved.trim() === text.trim();
  return bare ? original : Buffer.from(`${text.trim()}\n`);
}

function plainText(state: Uint8Array, { encrypted }: RawState, passphrase: Passphrase | undefined): Buffer {
  return encrypted ? Buffer.from(decrypt(decodeBytes(state), passphrase)) : asTerraformReads(state);
}

function sealedAs(envelope: Uint8Array | undefined, plain: Buffer, { serial, passphrase }: Restoration): Buffer {
  return envelope ? Buffer.from(reencrypt(decodeBytes(envelope), plain.toString(), serial, passphrase ?? "")) : plain;
}

/** Throws `UnreadableError` rather than give anything but a state that Terraform reads. */
export function restore(restoration: Restoration): Buffer {
  const { target, serial, envelope, passphrase } = restoration;
  const old = readState(target, { passphrase });
  if (old.format !== "v4" && old.format !== "v3") {
    throw new UnreadableError("wrong-kind", "It is the output of `show -json`, which Terraform cannot use as state.");
  }
  const edited = withSerial(plainText(target, old, passphrase), serial);
  const bytes = sealedAs(envelope ?? (old.encrypted ? target : undefined), edited, restoration);
  const made = readState(bytes, { passphrase });
  if (made.serial !== serial || made.lineage !== old.lineage || made.instances.length !== old.instances.length) {
    throw new UnreadableError("malformed", "It does not read the same with a new serial. Choose another version.");
  }
  return bytes;
}

export interface PartialRestoration extends Omit<Restoration, "envelope"> {
  head: Uint8Array;
  isPicked(address: string): boolean;
}

/** The head, with only the picked instances as the target has them. It throws as `restore` does. */
export function restorePart(restoration: PartialRestoration): Buffer {
  const { head, target, serial, passphrase, isPicked } = restoration;
  const [now, old] = [readState(head, { passphrase }), readState(target, { passphrase })];
  if (now.format !== "v4" || old.format !== "v4" || now.lineage !== old.lineage)
    throw new UnreadableError("wrong-kind", "It has another format or lineage than the current state.");
  const current = plainText(head, now, passphrase);
  const merged = spliceInstances(current, plainText(target, old, passphrase), isPicked);
  if (merged.equals(current))
    throw new UnreadableError(
      "wrong-kind",
      "What is selected is the same in the current state. Select something else.",
    );
  const bytes = sealedAs(now.encrypted ? head : undefined, withSerial(merged, serial), restoration);

  // The ordinary reader shares no code with the splice, and must find just what was asked for.
  const made = readState(bytes, { passphrase });
  const held = new Map(made.instances.map((instance) => [objectName(instance), instance]));
  const kept = now.instances.filter(({ address }) => !isPicked(address));
  const taken = old.instances.filter(({ address }) => isPicked(address));
  const isHeld = (instance: RawInstance, provider: "same" | "any"): boolean => {
    const found = held.get(objectName(instance));
    const under = provider === "any" && { provider: found?.provider ?? "", providerAlias: found?.providerAlias };
    return found !== undefined && sameInstance({ ...instance, ...under }, found);
  };
  const exact =
    made.serial === serial &&
    made.lineage === now.lineage &&
    held.size === kept.length + taken.length &&
    kept.every((instance) => isHeld(instance, "same")) &&
    taken.every((instance) => isHeld(instance, "any"));
  if (exact) return bytes;
  throw new UnreadableError("malformed", "The result does not read as it should. Roll back the whole state instead.");
}
