import { LockOpen } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { EmptyState } from "@/components/ui/empty-state";
import { Link } from "@/components/ui/link";
import { Time } from "@/components/ui/time";
import { type Actor, can } from "@/lib/core/permissions/access";
import { appLabel } from "@/lib/core/terraform/workspace";
import { lockKinds } from "@/lib/platform/storage/port/locks";
import { appPath } from "@/lib/state/apps/links";
import { operationName } from "@/lib/state/apps/version-words";
import type { ListedLock } from "@/lib/state/locks/service";
import { ReleaseButton, ReleaseScope } from "./release-button";

const LONG_HELD_MS = 60 * 60 * 1000;

function LockRow({ lock, actor }: { lock: ListedLock; actor: Actor }): ReactNode {
  const { app, id, operation, info, since } = lock;
  const [label, who] = [appLabel(app), lock.who || "an unknown client"];
  return (
    <li className="flex flex-wrap items-start gap-x-4 gap-y-2 px-4 py-3">
      <div className="wrap-anywhere min-w-0 flex-1 basis-64 space-y-1">
        <div className="flex flex-wrap items-center gap-2 font-semibold">
          {lock.hasState ? (
            <Link href={appPath(app.id)} className="hover:underline">
              {label}
            </Link>
          ) : (
            label
          )}
          {lock.kinds.map((kind) => (
            <Badge key={kind}>{lockKinds[kind]}</Badge>
          ))}
          {!lock.hasState && <Badge tone="info">No state yet</Badge>}
          {Date.now() - since.getTime() > LONG_HELD_MS && <Badge tone="warning">Held over an hour</Badge>}
        </div>
        <p>
          Taken <Time value={since} /> by <strong className="font-medium">{who}</strong>
          {operation && ` for ${operationName(operation)}`}
        </p>
        {info && <p className="line-clamp-2 text-fg-muted">{info}</p>}
        <p className="font-mono text-fg-subtle text-xs">
          {app.key} · {id || "no id: this lock is not in Terraform's form"}
        </p>
      </div>
      {can(actor, "unlock", app) && <ReleaseButton appId={app.id} appLabel={label} lockId={id} who={who} />}
    </li>
  );
}

interface LockListProps {
  locks: ListedLock[];
  actor: Actor;
  /** A source cannot be read just now. */
  outOfDate: boolean;
  /** How to see the kinds of lock that the sources are not set up for. */
  unseen: string;
}

export function LockList({ locks, actor, outOfDate, unseen }: LockListProps): ReactNode {
  return (
    <ReleaseScope>
      <Card>
        {locks.length === 0 ? (
          <EmptyState
            icon={<LockOpen />}
            title={outOfDate ? "No state was locked when last checked" : "No state is locked"}
          >
            A lock appears here while a plan or apply runs. {unseen}
          </EmptyState>
        ) : (
          <ul className="divide-y">
            {locks.map((lock) => (
              <LockRow key={`${lock.app.id} ${lock.id}`} lock={lock} actor={actor} />
            ))}
          </ul>
        )}
      </Card>
    </ReleaseScope>
  );
}
