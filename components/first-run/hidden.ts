/** A cookie, so that the server leaves the checklist out and the page does not jump. */
export const HIDDEN_COOKIE = "statehouse.checklist-hidden";
