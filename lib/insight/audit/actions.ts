/** What Statehouse records, so that a filter can tell a mistyped action from one that has not happened yet. */

const VERBS = {
  anomaly: "dismiss restore",
  app: "describe",
  audit: "accept download export loss verify",
  backend: "delete delete-start dismiss lock recover recover-start unlock write",
  drift: "accept lapse schedule submit withdraw",
  forge: "change connect remove test view",
  grant: "create delete list",
  group: "create delete join leave list update",
  lock: "force-unlock force-unlock-start release release-start",
  mail: "test view",
  masking: "add-rule add-schema declare list remove-rule remove-schema",
  owners: "create delete list update",
  plan: `applied apply apply-failed apply-not-run approve close close-set comment comment-edit comment-redact
    complete-set edit note-redact pass reopen request-changes request-review revise submit submit-set thread-reopen thread-resolve
    title-redact unrequest-review withdraw check waive unwaive`,
  rollback: "cancel complete confirm fail request start",
  rule: "add-dependency create delete dependency list remove-dependency update",
  session: "cross-origin sign-in sign-out",
  state: "delete delete-meant download explain import remove reveal sign-off verify write",
  system: "access backup metrics rebuild restore sync view",
  token: "change-trust create distrust list revoke sign-in trust use",
  user: `aliases create disable email enable groups link list mail password permission recover redeem-link rename reset role
    update`,
  webhook: "change create delete retry test view",
};

export function kindOfAction(action: string): string {
  return action.replace(/\..*/s, "");
}

/** `view`, which has no verb, is a refusal to show something. */
export const ACTIONS = Object.entries(VERBS)
  .flatMap(([kind, verbs]) => verbs.split(/\s+/).map((verb) => `${kind}.${verb}`))
  .concat("view");

export const KINDS = [...new Set(ACTIONS.map(kindOfAction))];
