/** What opens an OpenTofu envelope: the `pbkdf2` passphrase, with the method's `aad` if it has one. */
export type Passphrase = string | { text: string; aad: number[] };

export const AAD_FORM = "must be a list of bytes, as in the aes_gcm method, such as [1, 2, 3, 4]";

/** As it is copied from HCL, or without the brackets. */
function parseAad(text = ""): number[] {
  const items = text.trim().replace(/^\[|\]$/g, "");
  const bytes = (items.match(/[^\s,]+/g) ?? []).map((item) => (/^\d+$/.test(item) ? Number(item) : -1));
  if (bytes.some((byte) => byte < 0 || byte > 255)) throw new Error(`STATEHOUSE_AAD: ${AAD_FORM}.`);
  return bytes;
}

/** What a source gives goes before the variables. */
export function readPassphrase(
  env: Readonly<Record<string, string | undefined>>,
  own: { passphrase?: Passphrase; aad?: number[] } = {},
): Passphrase | undefined {
  const text = own.passphrase ?? (env.STATEHOUSE_PASSPHRASE || undefined);
  if (typeof text !== "string") return text;
  const aad = own.aad ?? parseAad(env.STATEHOUSE_AAD);
  return aad.length > 0 ? { text, aad } : text;
}
