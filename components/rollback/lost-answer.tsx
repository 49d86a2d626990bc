"use client";

import { useQuery } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { type ReactNode, useEffect } from "react";
import { POLL_MS } from "@/components/shell/use-polled";
import { Callout } from "@/components/ui/callout";
import { requestPath } from "@/lib/writes/rollback/model";

/** Asks what became of a request that got no clear answer, and goes to its result as soon as there is one. */
export function LostAnswer({ appId, idempotencyKey }: { appId: string; idempotencyKey: string }): ReactNode {
  const router = useRouter();
  const { data, isError } = useQuery<{ items: { id: string }[] }>({
    queryKey: [`/rollbacks?${new URLSearchParams({ app: appId, idempotencyKey })}`],
    refetchInterval: POLL_MS,
  });
  const id = data?.items[0]?.id;
  useEffect(() => {
    if (id) router.push(requestPath({ id, appId }));
  }, [id, appId, router]);

  return (
    <Callout tone="warning" title="The rollback may have been written">
      {data && !id && !isError
        ? "Statehouse has no record of it so far. This page keeps asking, and pressing the button again cannot write it twice."
        : "No result came back. This page shows it as soon as Statehouse answers."}
    </Callout>
  );
}
