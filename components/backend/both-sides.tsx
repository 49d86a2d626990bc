import type { ReactNode } from "react";
import { Card, CardBody, CardHeader } from "@/components/ui/card";
import { Link } from "@/components/ui/link";
import { Time } from "@/components/ui/time";
import { firstInWords, plural } from "@/lib/core/text/words";
import { appPath } from "@/lib/state/apps/links";
import type { ListedRefusal } from "@/lib/writes/backend/tables";
import type { Outlook, Sides } from "@/lib/writes/recovery/model";

const NAMED = 12;

function Only({ title, resources: { count, addresses } }: { title: string; resources: Sides["contested"] }): ReactNode {
  return (
    <div>
      <h3 className="text-fg-muted text-xs">{title}</h3>
      <p className="wrap-anywhere">
        {count === 0 ? "Nothing" : <code className="text-xs">{firstInWords(addresses.slice(0, NAMED), count)}</code>}
      </p>
    </div>
  );
}

function Holdings({ sides, side }: { sides: Sides | null; side: "onlyCurrent" | "onlyRefused" }): ReactNode {
  if (!sides) return null;
  return (
    <CardBody className="space-y-2">
      <Only title="Only it holds" resources={sides[side]} />
      {sides.contested.count > 0 && <Only title="It has an object of its own at" resources={sides.contested} />}
    </CardBody>
  );
}

export function BothSides({ write, outlook: { head, sides } }: { write: ListedRefusal; outlook: Outlook }): ReactNode {
  const { serial, resources } = write.summary;
  return (
    <div className="grid gap-4 md:grid-cols-2">
      <Card role="region" aria-label="The current state">
        <CardHeader
          title={`The current state${typeof head?.serial === "number" ? `: serial ${head.serial}` : ""}`}
          description={
            head ? (
              <>
                Stored <Time value={head.storedAt} />, {new Date(head.storedAt) > write.at ? "after" : "before"} the
                refusal
              </>
            ) : (
              "There is none"
            )
          }
          actions={
            write.head && (
              <Link href={`${appPath(write.appId)}/history`} className="link text-[13px]">
                History
              </Link>
            )
          }
        />
        <Holdings sides={sides} side="onlyCurrent" />
      </Card>
      <Card role="region" aria-label="The refused write">
        <CardHeader
          title={`The refused write${serial === null ? "" : `: serial ${serial}`}`}
          description={
            <>
              Sent by {write.actorName} <Time value={write.at} />
              {resources !== null && `, with ${plural(resources, "resource")}`}
            </>
          }
        />
        <Holdings sides={sides} side="onlyRefused" />
      </Card>
    </div>
  );
}
