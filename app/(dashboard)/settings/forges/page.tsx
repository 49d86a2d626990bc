import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ForgeList } from "@/components/forges/forge-list";
import { listForges } from "@/lib/review/forges/connections";
import { orRefusalPage, pageContext } from "@/lib/server/routes/page";

export const metadata: Metadata = { title: "Forges" };

export default async function ForgesPage(): Promise<ReactNode> {
  return <ForgeList forges={await orRefusalPage(listForges(await pageContext()))} />;
}
