/**
 * A handle is what git or a forge calls a person: an email address, a login on one forge (`github.com/octocat`), or a
 * login on any (`@octocat`). It is kept in lower case.
 */

const LONGEST = 320;
const HOST = String.raw`[a-z\d.-]+(?::\d+)?`;
/** No longer than GitHub allows, which keeps a token that was passed by mistake from being stored as a name. */
const LOGIN = String.raw`[\w.-]{1,39}(?:\[bot\])?`;

const ADDRESS = /^[^\s@<>,\p{C}]+@[^\s@<>,\p{C}]+$/u;
const BARE_LOGIN = new RegExp(`^@?(${LOGIN})$`);
const FORGE_LOGIN = new RegExp(`^(?:https?://)?(${HOST}/${LOGIN})/?$`);

/** The addresses that forges put on commits in place of a private one. Each gives the login, then the host. */
const NO_REPLY = [/^\d+-(.+)@users\.noreply\.(?!github\.com$)(.+)$/, /^(?:\d+\+)?(.+)@(?:users\.)?noreply\.(.+)$/];

export const HANDLE_FORMS = "an email address, or a login such as github.com/octocat or @octocat";

/** It also takes git's `Name <address>`, a login without its `@`, and the address of a profile page. */
export function readHandle(given: string): string | undefined {
  const text = given.trim().toLowerCase();
  if (text.length > LONGEST) return undefined;
  const address = /<([^<>]+)>$/.exec(text)?.[1] ?? text;
  if (ADDRESS.test(address)) return address;
  const login = BARE_LOGIN.exec(text)?.[1];
  return login ? `@${login}` : FORGE_LOGIN.exec(text)?.[1];
}

/** A no-reply address is its login in disguise. Any other handle is itself. */
export function plainHandle(handle: string): string {
  const [, login, host] = NO_REPLY.map((form) => form.exec(handle)).find(Boolean) ?? [];
  return login && host ? `${host}/${login}` : handle;
}

/** An account that has any of these is this person's. */
export function spellingsOf(handle: string): string[] {
  const plain = plainHandle(handle);
  const login = FORGE_LOGIN.test(plain) ? plain.slice(plain.indexOf("/") + 1) : undefined;
  const broader = login ? `@${login}` : plain.replace(/(?<=.)\+[^@]*@/, "@");
  return [...new Set([handle, plain, broader])];
}
