import type { SignInMethod } from "@/lib/access/auth/tables";
import type { Role } from "@/lib/core/permissions/access";
import type { CiService } from "@/lib/core/permissions/ci-services";

export const roleWords: Record<Role, { label: string; can: string }> = {
  viewer: { label: "Viewer", can: "Browse apps, history, diffs, plans and the audit log" },
  reviewer: { label: "Reviewer", can: "Also submit plans, comment, and approve or request changes" },
  operator: { label: "Operator", can: "Also apply plans, roll back and release locks" },
  admin: { label: "Admin", can: "Also manage people, access, tokens and settings" },
};

export const methodWords: Record<SignInMethod, string> = {
  password: "Password",
  sso: "Single sign-on",
  link: "One-time link",
  recovery: "Link from the server",
  demo: "Demo",
};

export const ciServiceWords: Record<CiService, { label: string; issuerHint: string; idHint: string }> = {
  github: {
    label: "GitHub Actions",
    issuerHint: "Leave it empty for github.com. For Enterprise Server it is https://HOST/_services/token.",
    idHint: "The number that “gh api repos/OWNER/NAME --jq .id” prints. Unlike a name, it is never reused.",
  },
  gitlab: {
    label: "GitLab CI",
    issuerHint: "Leave it empty for gitlab.com. Otherwise it is your GitLab’s address.",
    idHint: "The project ID, under the project’s Settings → General. Unlike a name, it is never reused.",
  },
};
