/** What shows a random-looking value to be an id, a digest or public: its name, or its form. */
import { ending, wordsOf } from "./names";
import { remembering } from "./remember";

const FORMATS = /(?:_(?:\d+|v_\d|values?|string|base|b|hex|pem|der|openssh|raw|data|encoded|list|map|set))+$/;
const ID_OR_DIGEST = ending(`ids? identifiers? [ug]uids? oc?ids? kid arns? urns? self_links? e_?tags? [a-z]*hash(?:es)?
  [a-z\\d]*sha sha_?sums? sha_\\d+_?sums? \\d*md md_5_?sum crc crc_32_c [a-z]*checksums? digests? fingerprints? thumbprints?
  integrity commits? revisions? rev refs? versions? serial serial_number (?:client|app|tenant|account|object|zone|key)id
  (?:creation|idempotency|change|lock|sync|update)_token caller_reference`);
const NAME_OR_PUBLIC = ending(`names? hostnames? fqdns? buckets? domains? images? amis? tag prefix suffix
  (?:public|pub|publishable|site|authorized)_?keys? certs? certificates? crt csr ca ca_bundle cert(?:ificate)?_chain
  certificate_(?:authority|body|request) (?:site|domain)_verification (?:object|s_3)_key file_?name`);
/** A login is half of a credential, and a certificate in these formats comes with its key. */
const NOT_PUBLIC = /(?:^|_)(?:user_name|pfx|p_12|pkcs)(?:_|$)/;

/** An id or digest speaks for all that is below it. A block called `certificate` may hold a key as well. */
export type Reach = "everything" | "strings";

function classify(name: string): Reach | null {
  const words = wordsOf(name);
  const stems = [words, words.replace(FORMATS, "")];
  if (stems.some((stem) => ID_OR_DIGEST.test(stem))) return "everything";
  return stems.some((stem) => NAME_OR_PUBLIC.test(stem)) && !NOT_PUBLIC.test(words) ? "strings" : null;
}

export const publicByName: (name: string) => Reach | null = remembering(classify);

const PUBLIC_FORM = new RegExp(
  [
    /A(?:KI|SI|RO|ID|GP|IP|NP|NV|PK|SC)A[A-Z\d]{16,17}(?::|$)/,
    /(?:db|cluster)-[A-Z\d]{26}$|mrk-[\da-f]{32}$/,
    /Z[01]\d{4}[A-Z\d]{13,16}$/,
    /(?:arn|urn|crn):|ocid1\.|\/subscriptions\//,
    /(?:sha\d{1,3}|SHA\d{1,3}|md5|MD5|h1|zh)[:=-]/,
    /(?:W\/)?"[\w-]+"$/,
    /pk_(?:live|test)_|age1[a-z\d]{58}$/,
    // SSH public keys, then certificates and public keys in DER. A private key has its version where these differ.
    /AAAA(?:B3NzaC1|C3NzaC1|E2VjZHNh)/,
    /MII...CC|MII...ANBgkq|MIG.MA0G|MFkwEw|MHYwEA|MCowBQ/,
  ]
    .map(({ source }) => `^(?:${source})`)
    .join("|"),
);

export function hasPublicForm(text: string): boolean {
  return PUBLIC_FORM.test(text);
}
