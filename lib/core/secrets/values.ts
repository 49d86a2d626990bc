/** What a string looks like, whatever it is called. */

export const MIN_SPREAD_LENGTH = 8;

function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(`^(?:${patterns.map((pattern) => pattern.source).join("|")})$`);
}

const SWITCH =
  /^(?:0|1|true|false|yes|no|on|off|null|none|nil|~|required|optional|enabled|disabled|read|write|seconds|minutes|hours|days|aws_iam|custom|cognito_user_pools|jwt|\[\]|\{\}|\*+)$/i;

const POINTER = anyOf(
  /arn:aws[\w-]*:\S*/,
  /alias\/[\w/-]+/,
  /projects\/[\w.:-]+\/[\w./@-]+/,
  /\/subscriptions\/[\w-]+\/\S*/,
  /https:\/\/[\w-]+\.vault\.azure\.net\/[\w/-]*\)?/,
  /@Microsoft\.KeyVault\(.*\)/,
  /(?:~|\.{1,2})?(?:\/(?:[a-z_.][a-z\d_.-]{0,30}|(?:[A-Z][a-z]{2,14}){1,4})){2,12}/,
  /\$(?:request|context|stageVariables)\.[\w.-]+|\$\$?(?:\.[A-Za-z_]{1,40}){1,12}/,
  /\$\{[^{}]*\}|\$\((?:[a-z]{2,10}(?: .*)?|[A-Z_]+\))|\{\{.*\}\}|\$[A-Z_]+|\$[a-z]+(?:_[a-z]+)+/,
  /(?:var|local|data|module)\.[a-z_][\w.[\]-]*/,
  /\(sensitive(?: value| [\da-f]{12})?\)|\(known after apply\)|⟦[\w.-]+⟧/,
);

const INFRASTRUCTURE = anyOf(
  /[a-z]{1,12}(?:-[a-z]{1,8})?-[\da-f]{17}/,
  // AWS's older, short ids. Under any other prefix, this is as likely a licence or a key.
  /(?:i|r|acl|aclassoc|aki|ami|ari|cgw|dopt|eipalloc|eipassoc|eni|eni-attach|fl|fs|fsmt|igw|nat|pcx|pl|rtb|rtbassoc|sg|snap|subnet|vgw|vol|vpc|vpc-cidr-assoc|vpce|vpn)-[\da-f]{8}/,
  /[a-z]{2,12}(?:-gov)?-(?:north|south|east|west|central){1,2}-?\d(?:-?[a-z])?/,
  /v?\d{1,4}(?:\.\d{1,4}){1,3}(?:[/:]\d{1,5})?/,
  /\d{4}-\d\d-\d\d(?:[T ][\d:.]+(?:Z|[+-][\d:]+)?)?/,
  /\d{12}|\d{1,6}0{3,9}/,
  /(?:db\.|cache\.)?[a-z]\d[a-z]{0,4}\.(?:nano|micro|small|medium|\d{0,2}x?large)/,
  /(?:application|text)\/[a-z.+-]+/,
  /(?:[a-z]+:\/\/)?[a-z\d.-]{1,200}\.(?:com|net|org|io|dev|cloud|internal|local)(?::\d+)?\/?/,
  /https:\/\/sqs\.[\w.-]+\/\d{12}\/[\w.-]+/,
);

const WORD = /^(?:[A-Z]?[a-z]{1,10}|[A-Z]{1,10})$/;
const LONG_WORD =
  /^(?:administrator|application|certificate|cloudformation|configuration|credentials|development|elasticsearch|environment|infrastructure|integration|maintenance|placeholder|securestring|serviceaccount|unspecified|change-?_?me|replace-?_?me|kube-system|terraform\.tfstate)$/i;
const PUBLIC_MATERIAL = /^(?:-----BEGIN (?:CERTIFICATE|(?:RSA )?PUBLIC KEY)|(?:ssh|ecdsa)-[\w-]+ AAAA)/;

function isPublicMaterial(text: string): boolean {
  return PUBLIC_MATERIAL.test(text) && !text.includes("PRIVATE KEY");
}

/** Empty, a switch, or the place where a secret is kept: not a secret, whatever its name suggests. */
export function isPlaceholder(text: string): boolean {
  return (
    text.trim() === "" || (text.length < 2048 && (SWITCH.test(text) || POINTER.test(text))) || isPublicMaterial(text)
  );
}

/** Whether finding this text elsewhere means finding a copy, rather than a coincidence or a public name. */
export function canSpread(text: string): boolean {
  if (text.length < MIN_SPREAD_LENGTH || text.trim().length < MIN_SPREAD_LENGTH) return false;
  if (text.length < 256 && (WORD.test(text) || LONG_WORD.test(text) || INFRASTRUCTURE.test(text))) return false;
  return !isPlaceholder(text);
}

/** Like the names people give things: `orders-db`, `DB_HOST`, `CostCentre`, `logs/2024/app.json`. */
export function looksLikeName(text: string): boolean {
  if (text.length > 256) return false;
  if (/^[A-Z]?[a-z]{2,14}(?:[A-Z][a-z]{2,14})*\d?$/.test(text) || /^[A-Z]+(?:_[A-Z\d]+)+$/.test(text)) return true;
  if (/^[\w./-]+\.(?:zip|jar|gz|json|ya?ml|txt|csv|html|js|sh|pem|key|tfstate)$/.test(text)) return true;
  const words = text.split(/[-_./:@ ]+/);
  return (
    words.length > 1 &&
    words.every((word) => /^(?:[a-z]*(?:\d{1,4}[a-z]?)?|(?:[A-Z][a-z]{1,14}){1,4}|\*|\$\{\w+\})$/.test(word))
  );
}

export function isUuid(text: string): boolean {
  return /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text);
}

/** Like the output of a random generator. */
export function looksGenerated(text: string): boolean {
  if (text.length < 16 || text.length > 512 || /[\s.:]/.test(text)) return false;
  const changes = text.match(/[a-z][A-Z\d]|\d[A-Za-z]|[A-Z]\d/g)?.length ?? 0;
  return /[A-Z]/.test(text) && /[a-z]/.test(text) && /\d/.test(text) && changes >= text.length / 5;
}
