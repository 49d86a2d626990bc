import type { SignInMethod } from "@/lib/access/auth/tables";
import type { Role } from "@/lib/core/permissions/access";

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
