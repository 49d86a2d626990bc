/** The CI services whose jobs can sign in, and what such a job can be trusted with. */

export const ciServices = ["github", "gitlab"] as const;
export type CiService = (typeof ciServices)[number];

export const hostedIssuers: Record<CiService, string> = {
  github: "https://token.actions.githubusercontent.com",
  gitlab: "https://gitlab.com",
};

/** Each of these can be confined to one repository's plans, or only reads. */
export const jobScopes = ["view", "plan:submit", "plan:apply"] as const;
export type JobScope = (typeof jobScopes)[number];
