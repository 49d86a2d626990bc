import type { Metadata } from "next";
import { can } from "@/lib/core/permissions/access";
import { appLabel } from "@/lib/core/terraform/workspace";
import { readApp } from "@/lib/state/apps/service";
import { type PageProps, pageContext } from "./page";

/** A `generateMetadata` that names the app in the browser's tab. Refusing, and auditing that, is left to the page. */
export function appTitle(section?: string): (props: PageProps<"appId">) => Promise<Metadata> {
  return async ({ params }) => {
    const { runtime, actor } = await pageContext();
    const [app] = await readApp(runtime.db, await params);
    return { title: [section, app && can(actor, "view", app) && appLabel(app)].filter(Boolean).join(" · ") || "App" };
  };
}
