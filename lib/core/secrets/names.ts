/** What a name says about its value. Only the end of a name counts: `secret_arn` is an ARN. */
import { decodeText } from "@/lib/core/terraform/encoded";
import { looksLikePassword } from "./randomness";
import { remembering } from "./remember";
import { canSpread, isPlaceholder, isUuid, looksGenerated, looksLikeName } from "./values";

export type Naming =
  /** Says nothing. */
  | "plain"
  /** Names something that is not a secret, even among secrets. */
  | "harmless"
  /** A secret only if the value looks generated. */
  | "maybe"
  /** A secret unless the value looks like a name. */
  | "likely"
  /** A list of the names of secrets, or a map of their values. */
  | "collection"
  | "secret"
  /** A secret even as a number, and so is what it contains. */
  | "password";

export function ending(words: string): RegExp {
  return new RegExp(`(?:^|_)(?:${words.trim().split(/\s+/).join("|")})$`);
}

const QUALIFIERS =
  /(?:_(?:\d+|v\d|values?|string|str|data|base|b|pem|json|yaml|wo|text|plain|plaintext|contents?|openssh|pkcs|raw|hex|encoded|binary|old|new|current|previous|primary|secondary|prod|production|staging|dev|test))+$/;
const PASSWORD =
  ending(`[a-z]*passwords? [a-z]*passwd [a-z]*_pwd [a-z]*_pw (?:db|admin|user|root|require)?pass pass_?phrase passcode
  password_hash (?:api|secret|private)_keys`);
const NOT_SECRET = ending(`
  (?:public|pub|hash|range|partition|sort|kms|kms_master|tag|label|object|s_3|ssh|authorized|host|foreign|row|cache|shard|condition|context|state|idempotency|topology|attribute|projection|project|publishable|site|group|metric|lookup|unique|dedup|customer_managed|customer_master|cmk|crypto)_keys?
  (?:creation|idempotency|next|page|continuation|change|sync|cancellation|http|max)_tokens?
  (?:existing|pull|tls|cert)_secrets? (?:proxy|fastcgi|uwsgi|grpc|first|second)_pass`);
const SECRET = ending(`[a-z]*secret [a-z]*token credentials? creds psk pwd authorization bearer cookie_?secret
  (?:api|access|secret|private|priv|shared|preshared|master|account|license|licence|client|auth|admin|app|application|session|hmac|tls|deploy|sas|write)_?key
  sse_customer_key key_material connection_?strings? conn_?str(?:ing)? kube_?(?:admin_)?config bcrypt_hash
  auth_code masterauth bindpw set_cookie origin_verify`);
const COLLECTION = ending("secrets tokens");
const LIKELY = ending(`[a-z\\d]+_keys? keys sas salt pepper cookie webhook_ur[il]
  (?:encryption|decryption|signing|instrumentation|subscription|validation|storage|service)key`);
const SECRET_INSIDE = /(?:^|_)(?:password|passwd|secret|token|api_?key|private_key)_/;
const MAYBE = ending(`key auth authentication auth_(?:phrase|blob|header|info) licen[cs]e seed
  (?:access|activation|authorization|enrollment|invite|registration|verification)_code`);
/** These, and most annotations that end in `secret`, hold the name of one. */
const REFERENCE = ending("(?:from|existing_[a-z]+|ca|ssl|certificate|credentials?|env|config|source|target)_secret");
const OWN_SECRET = ending("(?:client|shared|webhook|api|app|signing|hmac|jwt)_secret");
/** Kubernetes' `namespace/name`. */
const NAMESPACED = /^[a-z][a-z\d-]{1,62}\/[a-z][a-z\d.-]{1,252}$/;
const PLACE = ending(`ur[il]s? link number ips? cidrs? account tenant project subscription organization org cluster
  client app instance network subnet vpc queue topic table`);
const HARMLESS = ending(`names? ids? arns? refs? from type kind mode hostname endpoint address port username email
  region zone location engine dbname schema namespace path file dir version description length count ttl age days
  policy algorithm status state source method provider format prefix scopes? issuer audience labels? fingerprint
  comment pattern`);
/** Harmless alone, but they can also say whose secret it is: `PASSWORD_DB`, `passwords.user`. */
const OWNER = ending("db database user login host server domain role bucket image");
/** An access key's id is half of a credential, and is what a reviewer needs to see. */
const ACCESS_KEY_ID = /^A[KS]IA[A-Z\d]{16}$/;

/** In lower case, joined by underscores. */
export function wordsOf(name: string): string {
  return name
    .slice(-100)
    .replace(/([a-z])(?=[A-Z])|([A-Z])(?=[A-Z][a-z]{2})|([A-Za-z])(?=\d)/g, "$1$2$3_")
    .toLowerCase()
    .replace(/[^a-z\d]+/g, "_")
    .replace(/_$/, "");
}

function classify(name: string): Naming {
  const words = wordsOf(name);
  const isAnnotation = name.includes("/") && words.endsWith("secret") && !OWN_SECRET.test(words);
  if (isAnnotation || REFERENCE.test(words)) return "likely";
  for (const stem of [words, words.replace(QUALIFIERS, "")]) {
    if (NOT_SECRET.test(stem)) return "harmless";
    if (PASSWORD.test(stem)) return "password";
    if (SECRET.test(stem)) return "secret";
    if (COLLECTION.test(stem)) return "collection";
    if (LIKELY.test(stem)) return "likely";
    if (MAYBE.test(stem)) return "maybe";
    if (HARMLESS.test(stem)) return "harmless";
  }
  // As in `TOKEN_GITHUB`. Names with a colon or slash are policy conditions and annotations.
  if (SECRET_INSIDE.test(words) && !/[:/]/.test(name)) return "likely";
  return OWNER.test(words) ? "harmless" : "plain";
}

export const namingOf: (name: string) => Naming = remembering(classify);

/** Says where or whose something is. */
export function namesPlace(name: string): boolean {
  return namingOf(name) === "plain" && PLACE.test(wordsOf(name));
}

/** A key inside a map whose own name is `parent`. */
export function namingWithin(parent: Naming, name: string): Naming {
  const own = namingOf(name);
  if (parent === "plain" || parent === "maybe") return own;
  // Inside a reference such as `secret_key_ref`, a bare `secret` is the name of one.
  if (name === "secret" && (parent === "harmless" || parent === "likely")) return "likely";
  if (parent === "harmless") return own;
  if (own !== "plain" && own !== "maybe" && !(own === "harmless" && OWNER.test(name.toLowerCase()))) return own;
  return parent === "password" || parent === "collection" ? "secret" : "likely";
}

export function isSecretByName(naming: Naming, text: string): boolean {
  if (naming === "plain" || naming === "harmless") return false;
  // Docker keeps `user:password` in base64 under `auth`.
  if (naming === "maybe")
    return (
      (text.length >= 20 && looksGenerated(text)) ||
      isUuid(text) ||
      looksLikePassword(text) ||
      /^[\w.@-]+:\S+$/.test(decodeText(text)?.text ?? "")
    );
  if (ACCESS_KEY_ID.test(text)) return false;
  if (naming === "secret" && NAMESPACED.test(text) && looksLikeName(text)) return false;
  if (naming === "secret" || naming === "password") return !isPlaceholder(text);
  return canSpread(text) && !looksLikeName(text) && !/\s/.test(text.trim());
}
