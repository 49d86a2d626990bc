export const forgeKinds = ["github", "gitlab", "gitea", "azure-devops"] as const;
export type ForgeKind = (typeof forgeKinds)[number];

export const forgeNames: Record<ForgeKind, string> = {
  github: "GitHub",
  gitlab: "GitLab",
  gitea: "Gitea or Forgejo",
  "azure-devops": "Azure DevOps",
};

/** The public services, whose kind needs no connection to tell. */
export const hostedForges: ReadonlyMap<string, ForgeKind> = new Map([
  ["github.com", "github"],
  ["gitlab.com", "gitlab"],
  ["gitea.com", "gitea"],
  ["codeberg.org", "gitea"],
  ["dev.azure.com", "azure-devops"],
]);
