import { Network } from "lucide-react";
import Form from "next/form";
import type { ReactNode } from "react";
import { MarkSymbol, marks } from "@/components/diff/marks";
import { ButtonLink } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Card } from "@/components/ui/card";
import { EmptyState } from "@/components/ui/empty-state";
import { Input } from "@/components/ui/input";
import { Link } from "@/components/ui/link";
import { plural } from "@/lib/core/text/words";
import { type Params, withParams } from "@/lib/insight/estate/links";
import {
  type GraphNode,
  type GraphQuery,
  type GraphView,
  gravestAction,
  type NodeList,
} from "@/lib/insight/graph/model";
import { GraphCanvas } from "./graph-canvas";

interface GraphScreenProps {
  view: GraphView;
  query: GraphQuery;
  path: string;
  /** The version or revision, which every link keeps. */
  fixed: Record<string, string | undefined>;
  /** Where a resource is shown in full. */
  detail: { label: string; hrefOf(address: string): string };
}

function PlannedMark({ node }: { node: GraphNode }): ReactNode {
  const action = gravestAction(node);
  return action && <MarkSymbol mark={action} label={marks[action].planned} />;
}

function NodeLinks({
  title,
  list,
  hrefOf,
}: {
  title: string;
  list: NodeList;
  hrefOf(node: GraphNode): string;
}): ReactNode {
  return (
    <section aria-label={title} className="px-2 py-3">
      <h2 className="px-2 pb-1 font-semibold text-xs">
        {title} <span className="font-normal text-fg-subtle">{list.total.toLocaleString("en")}</span>
      </h2>
      <ul>
        {list.items.map((node) => (
          <li key={node.id}>
            <Link
              href={hrefOf(node)}
              scroll={false}
              className="wrap-anywhere flex items-start gap-2 rounded px-2 py-1 font-mono text-xs leading-5 hover:bg-subtle"
            >
              <PlannedMark node={node} />
              {node.id}
            </Link>
          </li>
        ))}
      </ul>
      {list.total === 0 && <p className="px-2 text-fg-subtle text-xs">Nothing.</p>}
      {list.total > list.items.length && (
        <p className="px-2 text-fg-subtle text-xs">And {(list.total - list.items.length).toLocaleString("en")} more.</p>
      )}
    </section>
  );
}

export function GraphScreen({ view, query, path, fixed, detail }: GraphScreenProps): ReactNode {
  if (view.resources === 0) {
    return (
      <Card>
        <EmptyState icon={<Network />} title="No resources to draw">
          A graph appears once there is a resource.
        </EmptyState>
      </Card>
    );
  }
  const { focus, found, nodes, edges, omitted } = view;
  const open = query.open ? query.open.split(",") : [];
  const at = (changes: Params): string => withParams(path, { ...fixed, open: query.open, ...changes });
  const hrefOf = ({ id, kind }: GraphNode): string =>
    at(kind === "module" ? { open: [...open, id].join() } : { focus: id });
  const action = (label: string, href: string): ReactNode => (
    <ButtonLink key={label} href={href} scroll={false}>
      {label}
    </ButtonLink>
  );
  const lastOpened = open.at(-1);
  return (
    <div className="space-y-3">
      <div className="flex flex-wrap items-center gap-2">
        <Form action={path} scroll={false} className="flex-1 basis-56 sm:max-w-xs">
          {Object.entries({ ...fixed, open: query.open }).map(
            ([name, value]) => value && <input key={name} type="hidden" name={name} value={value} />,
          )}
          <Input
            key={query.find}
            type="search"
            name="find"
            aria-label="Find a resource"
            placeholder="Find a resource"
            defaultValue={query.find}
          />
        </Form>
        {focus && [action("Whole graph", at({})), action(detail.label, detail.hrefOf(focus.instance))]}
        {!focus && nodes.some(({ kind }) => kind === "module") && action("Expand all", at({ open: "*" }))}
        {!focus && open.length > 1 && lastOpened && action("Collapse last", at({ open: open.slice(0, -1).join() }))}
        {!focus && open.length > 0 && action("Collapse all", at({ open: null }))}
        <p className="text-fg-subtle text-xs lg:ml-auto">
          Arrows lead to what depends on a resource. Choose a module to expand it, or a resource to focus on it.
        </p>
      </div>
      {query.focus && !focus && (
        <Callout>
          <code className="text-xs">{query.focus}</code> is not in this graph, so all of it is shown.
        </Callout>
      )}
      {omitted > 0 && (
        <Callout>
          {plural(omitted, "more node")} would not fit. Find a resource by its address to see its neighbours.
        </Callout>
      )}
      <div className="flex flex-col gap-3 lg:h-[calc(100dvh-18rem)] lg:min-h-112 lg:flex-row">
        <Card role="group" aria-label="Dependency graph" className="h-[60dvh] lg:h-auto lg:flex-1">
          <GraphCanvas
            nodes={nodes.map((node) => ({ ...node, href: hrefOf(node), focused: node.id === focus?.id }))}
            edges={edges}
          />
        </Card>
        {(focus || found) && (
          <Card className={`divide-y overflow-y-auto! lg:w-96 ${found ? "max-lg:order-first" : ""}`}>
            {found && <NodeLinks title="Matching resources" list={found} hrefOf={hrefOf} />}
            {focus && (
              <>
                <p className="wrap-anywhere bg-subtle px-4 py-2.5 font-mono font-semibold text-xs">{focus.id}</p>
                <NodeLinks title="Needed by" list={focus.neededBy} hrefOf={hrefOf} />
                <NodeLinks title="Depends on" list={focus.needs} hrefOf={hrefOf} />
              </>
            )}
          </Card>
        )}
      </div>
    </div>
  );
}
