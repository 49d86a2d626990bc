import type { Metadata } from "next";
import { cache, type ReactNode } from "react";
import { SetReview } from "@/components/change-sets/set-review";
import { openChangeSet, type SetScreen } from "@/lib/insight/change-sets/screen";
import { orRefusalPage, type PageProps, pageContext, queryOf } from "@/lib/server/routes/page";

/** Shared by the title and the page, so that a refusal is audited once. */
const openOnce = cache(async (id: string, everything: boolean) =>
  orRefusalPage(openChangeSet(await pageContext(), id, everything)),
);

async function screenOf(props: PageProps<"changeSetId">): Promise<SetScreen> {
  return openOnce((await props.params).changeSetId, (await queryOf(props)).get("view") === "all");
}

export async function generateMetadata(props: PageProps<"changeSetId">): Promise<Metadata> {
  return { title: (await screenOf(props)).state.set.title };
}

export default async function ChangeSetPage(props: PageProps<"changeSetId">): Promise<ReactNode> {
  const [screen, params] = [await screenOf(props), await queryOf(props)];
  return (
    <SetReview
      request={`${screen.state.set.id} ${params.get("view")} ${params.get("at")}`}
      json={JSON.stringify(screen)}
    />
  );
}
