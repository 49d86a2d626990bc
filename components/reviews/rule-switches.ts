export const ruleSwitches = [
  {
    name: "resolveThreads",
    label: "Threads must be resolved",
    hint: "A plan is not approved while any of its threads is open.",
  },
  {
    name: "vouchedAuthor",
    label: "The forge must vouch for the author",
    hint: "Only plans from a pull request’s CI job can be approved. It needs the repository under Settings → CI, and its forge connected.",
  },
  {
    name: "requireGate",
    label: "Refuse direct applies",
    hint: "Statehouse’s own HTTP backend refuses an apply that does not come through “statehouse plan apply”. State in a bucket cannot be guarded this way.",
  },
  {
    name: "secondOperator",
    label: "Rollbacks need a second operator",
    hint: "Another operator must confirm a rollback before it is written.",
  },
] as const;
