/** One line of `statehouse doctor`. A message that is not `ok` names the fix. */
export interface Diagnosis {
  subject: string;
  level: "ok" | "warning" | "failed";
  message: string;
}
