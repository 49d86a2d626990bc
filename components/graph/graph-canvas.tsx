"use client";

import "@xyflow/react/dist/style.css";
import {
  Background,
  Controls,
  type Edge,
  type FitViewOptions,
  Handle,
  MarkerType,
  type Node,
  type NodeProps,
  Position,
  ReactFlow,
  useReactFlow,
} from "@xyflow/react";
import { clsx } from "clsx";
import { Boxes } from "lucide-react";
import { type CSSProperties, type FocusEvent, type ReactNode, useMemo } from "react";
import { MarkSymbol, marks } from "@/components/diff/marks";
import { Link } from "@/components/ui/link";
import { plural } from "@/lib/core/text/words";
import { actionOrder, type GraphNode, type GraphView, gravestAction } from "@/lib/insight/graph/model";
import { layOut, NODE_SIZE } from "./layout";

export type LinkedNode = GraphNode & { href: string; focused: boolean };

const tints: Record<string, string> = {
  add: "border-add bg-add-soft",
  change: "border-change bg-change-soft",
  remove: "border-remove bg-remove-soft",
  danger: "border-remove bg-remove-soft",
  replace: "border-replace bg-replace-soft",
  move: "border-move bg-move-soft",
};

const theme = {
  "--xy-background-color": "var(--color-canvas)",
  "--xy-background-pattern-color": "var(--color-line-strong)",
  "--xy-edge-stroke": "var(--color-fg-subtle)",
  "--xy-controls-button-background-color": "var(--color-surface)",
  "--xy-controls-button-background-color-hover": "var(--color-muted)",
  "--xy-controls-button-color": "var(--color-fg)",
  "--xy-controls-button-color-hover": "var(--color-fg)",
  "--xy-controls-button-border-color": "var(--color-line)",
  "--xy-attribution-background-color": "transparent",
} as CSSProperties;

function Box({ data: node, positionAbsoluteX: x, positionAbsoluteY: y }: NodeProps<Node<LinkedNode>>): ReactNode {
  const { id, kind, module, instances, actions, href, focused } = node;
  const flow = useReactFlow();
  // The canvas does not scroll, so the browser cannot bring a focused link into view.
  function followKeyboard({ target }: FocusEvent): void {
    if (!target.matches(":focus-visible")) return;
    void flow.setCenter(x + NODE_SIZE.width / 2, y + NODE_SIZE.height / 2, { zoom: flow.getZoom() });
  }
  const action = gravestAction(node);
  const planned = actionOrder.flatMap((name) => (actions[name] ? `${actions[name]} to ${marks[name].planned}` : []));
  const size = (kind === "module" || instances > 1) && plural(instances, kind === "module" ? "resource" : "instance");
  const caption = [...(planned.length > 0 ? planned : [size]), module].filter(Boolean).join(" · ");
  return (
    <>
      <Handle type="target" position={Position.Left} isConnectable={false} className="invisible" />
      <Link
        href={href}
        scroll={false}
        title={`${kind === "module" ? "Expand" : "Focus on"} ${id}`}
        onFocus={followKeyboard}
        aria-current={focused || undefined}
        className={clsx(
          "nopan pointer-events-auto flex size-full items-center gap-2 rounded-lg border px-2.5 text-fg shadow-xs hover:ring-2 hover:ring-accent/40",
          action ? tints[marks[action].tone] : "border-line-strong bg-surface",
          kind === "module" && "border-2 border-dashed",
          focused && "ring-2 ring-accent",
        )}
      >
        {kind === "module" ? (
          <Boxes aria-hidden className="size-4 shrink-0 text-fg-muted" />
        ) : (
          action && <MarkSymbol mark={action} />
        )}
        <span className="min-w-0">
          <span className="block truncate font-medium font-mono text-xs">
            {module ? id.slice(module.length + 1) : id}
          </span>{" "}
          <span className="block truncate text-[11px] text-fg-muted">{caption}</span>
        </span>
      </Link>
      <Handle type="source" position={Position.Right} isConnectable={false} className="invisible" />
    </>
  );
}

const nodeTypes = { box: Box };

const LEAST_LEGIBLE_ZOOM = 0.5;

/** All of it if that can be read, and otherwise the part around the first node, which matters most. */
function firstView(nodes: Node[]): FitViewOptions {
  const extent = (axis: "x" | "y"): number =>
    Math.max(...nodes.map(({ position }) => position[axis])) + NODE_SIZE.width;
  const fits =
    typeof window === "undefined" ||
    Math.min(window.innerWidth / extent("x"), window.innerHeight / extent("y")) >= LEAST_LEGIBLE_ZOOM;
  return fits ? { maxZoom: 1, padding: 0.08 } : { nodes: nodes.slice(0, 1), minZoom: 0.7, maxZoom: 0.7 };
}

export function GraphCanvas({ nodes, edges }: { nodes: LinkedNode[]; edges: GraphView["edges"] }): ReactNode {
  const drawn = useMemo(() => {
    const places = layOut({ nodes, edges });
    // Addresses may hold any character, and React Flow puts ids into selectors.
    const ids = new Map(nodes.map(({ id }, index) => [id, `n${index}`]));
    const idOf = (address: string): string => ids.get(address) ?? "";
    return {
      nodes: nodes.map(
        (data): Node<LinkedNode> => ({
          id: idOf(data.id),
          type: "box",
          data,
          position: places.get(data.id) ?? { x: 0, y: 0 },
          ...NODE_SIZE,
        }),
      ),
      edges: edges.map(
        ({ from, needs }): Edge => ({
          id: idOf(from) + idOf(needs),
          source: idOf(needs),
          target: idOf(from),
          ariaLabel: `${from} needs ${needs}`,
          markerEnd: { type: MarkerType.ArrowClosed, color: "var(--color-fg-subtle)" },
        }),
      ),
    };
  }, [nodes, edges]);
  return (
    <ReactFlow
      key={nodes.map(({ id }) => id).join()}
      {...drawn}
      nodeTypes={nodeTypes}
      style={theme}
      className="[&_.react-flow\_\_attribution_a]:text-fg-subtle!"
      fitView
      fitViewOptions={firstView(drawn.nodes)}
      minZoom={0.1}
      nodesDraggable={false}
      nodesConnectable={false}
      nodesFocusable={false}
      edgesFocusable={false}
      elementsSelectable={false}
    >
      <Background />
      <Controls showInteractive={false} />
    </ReactFlow>
  );
}
