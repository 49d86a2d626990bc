import type { ReactNode } from "react";
import { DeleteButton } from "@/components/people/delete-button";
import { Badge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { Link } from "@/components/ui/link";
import { groupBy } from "@/lib/core/lists/group-by";
import { appLabel } from "@/lib/core/terraform/workspace";
import { listed, plural } from "@/lib/core/text/words";
import { withParams } from "@/lib/insight/estate/links";
import type { OutputLink } from "@/lib/insight/estate/output-links";
import type { ListedDependency } from "@/lib/review/change-sets/dependencies";
import { appPath } from "@/lib/state/apps/links";
import { AppLink } from "./app-link";

/** Most urgent first. */
const STATUSES = {
  "no-state": { tone: "danger", words: "Reads a missing state" },
  outdated: { tone: "warning", words: "Out of date" },
  unchecked: { tone: "neutral", words: "Not checked" },
  current: { tone: "success", words: "Up to date" },
} as const satisfies Record<OutputLink["status"], unknown>;

/** A line of the map: outputs read through `terraform_remote_state`, or a dependency that no state shows. */
export type MapLink =
  OutputLink | (Pick<OutputLink, "consumer" | "producer" | "target" | "outputs"> & { dependency: ListedDependency });

export function linkOfDependency(dependency: ListedDependency): MapLink {
  return {
    consumer: dependency.app,
    producer: dependency.after,
    target: dependency.after.key,
    outputs: [],
    dependency,
  };
}

/** The links of each producer, consumers in trouble first, and unknown producers last. */
export function groupByProducer(links: readonly MapLink[]): MapLink[][] {
  const order = Object.keys(STATUSES);
  const urgency = (link: MapLink): number =>
    "dependency" in link ? order.length : link.producer ? order.indexOf(link.status) : order.length + 1;
  const sorted = links.toSorted((a, b) => urgency(a) - urgency(b));
  return [...groupBy(sorted, ({ producer, target }) => producer?.id ?? target).values()];
}

function Branch({ children }: { children: ReactNode }): ReactNode {
  return (
    <li className="relative py-1 pl-7 before:absolute before:top-0 before:left-0 before:h-6 before:w-6 before:border-line-strong before:border-b after:absolute after:top-0 after:left-0 after:h-full after:border-line-strong after:border-l last:after:h-6 md:first:after:top-6 md:only:after:hidden">
      <div className="rounded-md border bg-surface px-3 py-2">{children}</div>
    </li>
  );
}

function Consumer({ link }: { link: OutputLink }): ReactNode {
  const { consumer, address, outdated, producer, status, problem, assumed, target } = link;
  return (
    <Branch>
      <div className="flex flex-wrap items-center gap-x-2.5 gap-y-1">
        <AppLink app={consumer} />
        <Link
          href={appPath(consumer.id, { resource: address })}
          className="wrap-anywhere min-w-0 font-mono text-fg-muted text-xs hover:underline"
        >
          {address}
        </Link>
        {producer && (
          <Badge tone={STATUSES[status].tone} className="sm:ml-auto">
            {STATUSES[status].words}
          </Badge>
        )}
      </div>
      {outdated.length > 0 && (
        <p className="wrap-anywhere mt-1 text-[13px] text-fg-muted">
          It holds an old <code className="text-fg text-xs">{listed(outdated)}</code>. Its next apply reads the current
          outputs.
        </p>
      )}
      {producer && problem && <p className="wrap-anywhere mt-1 text-[13px] text-fg-muted">{problem}</p>}
      {assumed && (
        <p className="wrap-anywhere mt-1 text-fg-muted text-xs">
          It reads {target}, taken to be this app by its key and values.
        </p>
      )}
    </Branch>
  );
}

function Dependent({ dependency, canRemove }: { dependency: ListedDependency; canRemove: boolean }): ReactNode {
  const { id, app, after, origin } = dependency;
  return (
    <Branch>
      <div className="flex items-center gap-2.5">
        <div className="flex min-w-0 flex-1 flex-wrap items-baseline gap-x-2.5">
          <AppLink app={app} />
          <span className="text-fg-muted text-xs">
            {origin === "terragrunt" ? "Terragrunt dependency" : "Dependency added by an admin"}
          </span>
        </div>
        {origin === "admin" && canRemove && (
          <DeleteButton
            path={`/dependencies/${id}`}
            of={`the dependency of ${appLabel(app)} on ${appLabel(after)}`}
            title="Remove this dependency?"
            description={`${appLabel(app)} will no longer wait for ${appLabel(after)} because of it.`}
          />
        )}
      </div>
    </Branch>
  );
}

/** One producer, with a line to each consumer. */
export function ProducerCard({
  links,
  limit,
  isAdmin,
}: {
  links: MapLink[];
  limit: number;
  isAdmin: boolean;
}): ReactNode {
  const [first] = links;
  if (!first) return null;
  const { producer, target } = first;
  const outputs = [...new Set(links.flatMap((link) => link.outputs))].sort();
  return (
    <Card className="grid items-start p-4 md:grid-cols-[minmax(0,20rem)_1.5rem_minmax(0,1fr)]">
      <div className="space-y-1 rounded-md border border-accent/30 bg-accent-soft px-3 py-2 md:mt-1">
        <h2 className="wrap-anywhere font-semibold">{producer ? <AppLink app={producer} /> : target}</h2>
        <p className="text-fg-muted text-xs">
          {producer
            ? `${outputs.length > 0 && links.every((link) => "status" in link) ? "Read" : "Needed"} by ${plural(new Set(links.map(({ consumer }) => consumer.id)).size, "app")}`
            : "Not among the apps that you can see here"}
        </p>
        <p className="wrap-anywhere font-mono text-fg-muted text-xs leading-5 empty:hidden">{listed(outputs, 12)}</p>
      </div>
      <div aria-hidden className="h-6 border-line-strong border-b max-md:hidden" />
      <div className="max-md:ml-4">
        <ul aria-label={`Readers of ${producer ? appLabel(producer) : target}`}>
          {links
            .slice(0, limit)
            .map((link) =>
              "dependency" in link ? (
                <Dependent key={link.dependency.id} dependency={link.dependency} canRemove={isAdmin} />
              ) : (
                <Consumer key={`${link.consumer.id} ${link.address}`} link={link} />
              ),
            )}
        </ul>
        {links.length > limit && (
          <Link href={withParams("/estate/outputs", { app: producer?.id ?? target })} className="link ml-7 text-[13px]">
            See all {links.length.toLocaleString("en")}
          </Link>
        )}
      </div>
    </Card>
  );
}
