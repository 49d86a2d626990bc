/** A configuration's modules and blocks, with overrides merged. */
import type { Position, TracedProvisioner } from "@/lib/core/terraform/trace";
import { type Entry, type Expression, entryIn, keyOf, type ObjectExpression } from "./expression";

export type File = Omit<Position, "line">;

export interface Argument extends Entry {
  /** An override may set it in another file than its block's. A plan's JSON names none. */
  file?: File;
}

export interface Body extends ObjectExpression {
  entries: Argument[];
}

export interface Provisioner extends Pick<TracedProvisioner, "type" | "when" | "at"> {
  body: Body;
}

export interface Block {
  kind: "resource" | "removed" | "ephemeral" | "variable" | "output" | "module" | "locals" | "other";
  /** Within its module: `aws_vpc.main`, `data.aws_ami.base`, `var.size`, `output.url`, `module.db`, or `local`. */
  name: string;
  at?: Position;
  body: Body;
  provisioners: Provisioner[];
}

export interface Module {
  /** Such as `module.db.`, or empty at the root. */
  prefix: string;
  parent?: Module;
  /** Its block in the parent. */
  call?: Block;
  blocks: Map<string, Block>;
  children: Map<string, Module>;
}

const byName = new WeakMap<Body, Map<string | undefined, Argument>>();

export function argumentIn(body: Body | undefined, name: string): Argument | undefined {
  if (!body) return undefined;
  const index = byName.get(body) ?? new Map(body.entries.map((entry) => [keyOf(entry), entry]));
  byName.set(body, index);
  return index.get(name);
}

export function positionOf({ file, line }: Argument): Position | undefined {
  return file && { ...file, line };
}

export function isSensitive(block: Block | undefined): boolean {
  return ["sensitive", "ephemeral"].some((name) => {
    const value = argumentIn(block?.body, name)?.value;
    return value !== undefined && !(value.kind === "literal" && value.text === "false");
  });
}

export function repetitionOf(block: Block | undefined): Argument | undefined {
  return argumentIn(block?.body, "for_each") ?? argumentIn(block?.body, "count");
}

export function triggersOf(block: Block): Argument | undefined {
  return lifecycleArgument(block, "replace_triggered_by");
}

export function lifecycleArgument({ body }: Block, name: string): Argument | undefined {
  const lifecycle = argumentIn(body, "lifecycle");
  const bodies: Expression[] = lifecycle?.value.kind === "blocks" ? lifecycle.value.blocks.map((one) => one.body) : [];
  const [found] = bodies.flatMap((one) => (one.kind === "object" && entryIn(one, name)) || []);
  return found && { ...found, file: lifecycle?.file };
}

/** The module itself first. */
export function modulesUnder(module: Module): Module[] {
  return [module, ...[...module.children.values()].flatMap(modulesUnder)];
}

export function addChild(parent: Module, name: string, blocks: Map<string, Block>): Module {
  const call = parent.blocks.get(`module.${name}`);
  const child: Module = { prefix: `${parent.prefix}module.${name}.`, parent, call, blocks, children: new Map() };
  parent.children.set(name, child);
  return child;
}
