import { redirect } from "next/navigation";
import { pageContext } from "@/lib/server/routes/page";

export default async function SettingsPage(): Promise<never> {
  await pageContext();
  redirect("/settings/people");
}
