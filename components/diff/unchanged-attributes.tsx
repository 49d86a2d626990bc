"use client";

import type { ReactNode } from "react";
import { ValueControl } from "@/components/masking/buttons";
import { Badge } from "@/components/ui/badge";
import { ValueTree } from "@/components/values/value-tree";
import type { ChangeDetail, Unchanged } from "@/lib/core/diff-view/model";
import type { Path } from "@/lib/core/terraform/value";
import { plural } from "@/lib/core/text/words";
import { useAnswer } from "./answers";
import { askAbout } from "./attribute-row";
import { FoldButton, Waiting } from "./fold-button";
import { spotIn } from "./row-masking";
import { useOpen } from "./use-open";
import { useView } from "./view-context";

function titleOf({ unchanged, isWhole }: ChangeDetail): string {
  if (!unchanged) return "Changed attributes in full";
  return plural(unchanged, isWhole ? "empty or null attribute" : "unchanged attribute");
}

/** `highlight` is a linked path that has no row of its own. */
export function UnchangedAttributes({ change, highlight }: { change: ChangeDetail; highlight?: Path }): ReactNode {
  const { showUnchanged, arrival } = useView();
  const [open, toggle] = useOpen(showUnchanged, highlight && arrival?.visit);
  const { value: answer, ...waiting } = useAnswer<Unchanged>(open ? askAbout(change, "unchanged") : undefined);
  const partly = (path: Path): ReactNode =>
    path.length === 1 &&
    answer?.partlyChanged.includes(String(path[0])) && <Badge tone="change">includes the changes above</Badge>;
  return (
    <>
      <FoldButton open={open} onClick={toggle}>
        {titleOf(change)}
      </FoldButton>
      {open && !answer && <Waiting {...waiting} />}
      {answer && (
        <ValueTree
          value={answer.value}
          highlight={highlight}
          renderAside={(path, value) => partly(path) || <ValueControl value={value} spot={spotIn(change, path)} />}
          className="col-span-full pb-1 pl-4"
        />
      )}
    </>
  );
}
