"use client";

import { type ReactNode, useMemo, useState } from "react";
import { useAnswer } from "@/components/diff/answers";
import { type DiffAnnotations, DiffView } from "@/components/diff/diff-view";
import { FoldButton, Waiting } from "@/components/diff/fold-button";
import { SeverityFlag } from "@/components/diff/marks";
import { objectKey } from "@/lib/core/diff/model";
import type { DiffOpening } from "@/lib/core/diff-view/model";
import { groupBy } from "@/lib/core/lists/group-by";
import { plural } from "@/lib/core/text/words";
import type { AttributeJson } from "@/lib/review/drift/json";
import { AcceptanceButtons, AcceptanceNote, type Rights } from "./acceptance";

const AT_A_TIME = 20;

function Attributes({ resource, sent, ...rights }: Rights & { resource: string; sent?: AttributeJson[] }): ReactNode {
  const { value, ...waiting } = useAnswer(String(new URLSearchParams({ ask: "attributes", resource })), sent);
  const [shown, setShown] = useState(AT_A_TIME);
  if (!value) return <Waiting {...waiting} />;
  return (
    <div className="bg-subtle">
      <ul aria-label={`Drift of ${resource}`} className="py-1 pr-2 pl-3 text-xs sm:pl-8.5">
        {value.slice(0, shown).map((attribute) => (
          <li key={attribute.id} className="flex min-h-8 flex-wrap items-center gap-x-3 gap-y-1 py-0.5">
            <p className="wrap-anywhere min-w-0 flex-1 basis-48 space-x-2">
              {attribute.label ? <code>{attribute.label}</code> : <span>Deleted</span>}
              {attribute.severity && <SeverityFlag severity={attribute.severity} />}
              <AcceptanceNote attribute={attribute} />
            </p>
            <AcceptanceButtons {...rights} attribute={attribute} />
          </li>
        ))}
      </ul>
      {value.length > shown && (
        <FoldButton className="border-t" onClick={() => setShown(2 * shown)}>
          {plural(value.length - shown, "more attribute")}
        </FoldButton>
      )}
    </div>
  );
}

interface OutsideDiffProps extends Rights {
  source: string;
  opening: DiffOpening;
  attributes?: AttributeJson[];
}

/** The diff, with each change's drifted attributes below it. */
export function OutsideDiff({ source, opening, attributes, appId, mayAccept }: OutsideDiffProps): ReactNode {
  const annotations = useMemo((): DiffAnnotations => {
    const sent = groupBy(attributes ?? [], objectKey);
    return {
      changeFooter: ({ key }) => <Attributes appId={appId} mayAccept={mayAccept} resource={key} sent={sent.get(key)} />,
    };
  }, [attributes, appId, mayAccept]);
  return <DiffView source={source} opening={opening} annotations={annotations} />;
}
