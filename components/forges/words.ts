import type { ForgeKind } from "@/lib/core/repository/kinds";

/** What an admin needs to know of each kind of forge. */
export const forgeHelp: Record<ForgeKind, { example: string; token: string; protection: string }> = {
  github: {
    example: "https://github.com",
    token: "It needs write access to Commit statuses and Pull requests, and read access to Contents.",
    protection: "require the status check “statehouse” in the branch's ruleset",
  },
  gitlab: {
    example: "https://gitlab.com",
    token: "It needs the scope api and the Developer role, or Maintainer for protected source branches.",
    protection: "turn on “Pipelines must succeed” in the project's merge request settings",
  },
  gitea: {
    example: "https://gitea.example.com",
    token: "It needs the scopes write:repository and write:issue, and write access to the repositories.",
    protection: "require the status check “statehouse” in the branch's protection rule",
  },
  "azure-devops": {
    example: "https://dev.azure.com/your-organization",
    token: "It needs the scopes Code (read and status) and Pull Request Threads (read and write).",
    protection: "require the status check “statehouse” in the branch's policies, reset whenever there are new changes",
  },
};
