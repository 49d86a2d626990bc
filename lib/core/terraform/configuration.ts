/** What a plan's `configuration` tells: references, provisioners and literals. */
import { resourceOf } from "./address";
import { type Field, listOr, mapOr, textOf, textsOf } from "./fields";
import { asRaw, type RawOutput } from "./raw";
import { childOf, entriesOf, isList, isMap, mapOf, type Unmasked, type UnmaskedMap } from "./value";

export interface Configuration {
  /** By resource address without keys. */
  needs: Map<string, Set<string>>;
  provisioners: Map<string, string[]>;
  /** Root variables that are sensitive or ephemeral, or are passed straight to a module's sensitive variable. */
  sensitiveVariables: Set<string>;
  sensitiveOutputs: Set<string>;
  literals: RawOutput[];
}

const NOT_RESOURCES = new Set(["local", "each", "count", "path", "terraform", "self", "action"]);

export function referencesIn(expression: Field, found: string[] = []): string[] {
  if (isList(expression)) for (const item of expression) referencesIn(item, found);
  else if (isMap(expression)) {
    for (const [key, child] of entriesOf(expression)) {
      if (key === "references" && isList(child)) for (const name of textsOf(child)) found.push(name);
      if (key !== "constant_value") referencesIn(child, found);
    }
  }
  return found;
}

function literalsIn(expression: Field): Unmasked {
  if (isList(expression)) return expression.map(literalsIn);
  if (!isMap(expression)) return null;
  if (expression.constant_value !== undefined) return expression.constant_value;
  return mapOf(entriesOf(expression).map(([key, child]) => [key, literalsIn(child)]));
}

/** The graph's nodes are resources, and also module variables, outputs and calls, which references pass through. */
function targetsOf(references: string[], prefix: string): string[] {
  const split = references.map((reference) => resourceOf(reference).split("."));
  const withOutput = new Set(split.flatMap(([head, name, output]) => (head === "module" && output ? [name] : [])));
  return split.flatMap(([head = "", name, third]) => {
    if (name === undefined || NOT_RESOURCES.has(head)) return [];
    if (head === "data" || head === "ephemeral") return third ? [`${prefix}${head}.${name}.${third}`] : [];
    if (head !== "module") return [`${prefix}${head}.${name}`];
    if (third) return [`${prefix}module.${name}.output.${third}`];
    // Terraform lists the bare module beside each output that is used.
    return withOutput.has(name) ? [] : [`${prefix}module.${name}`];
  });
}

function followToResources(edges: Map<string, string[]>, resources: Set<string>): Map<string, Set<string>> {
  const needs = new Map<string, Set<string>>();
  for (const resource of resources) {
    const found = new Set<string>();
    const reached = new Set(edges.get(resource));
    for (const node of reached) {
      if (resources.has(node)) found.add(node);
      else for (const next of edges.get(node) ?? []) reached.add(next);
    }
    found.delete(resource);
    needs.set(resource, found);
  }
  return needs;
}

function isHidden(declaration: Field): boolean {
  return Boolean(mapOr(declaration).sensitive || mapOr(declaration).ephemeral);
}

export function readConfiguration(configuration: UnmaskedMap): Configuration {
  const edges = new Map<string, string[]>();
  const resources = new Set<string>();
  const provisioners = new Map<string, string[]>();
  const literals: RawOutput[] = [];
  const addLiteral = (name: string, value: Field, sensitive = false): void => {
    if (value) literals.push({ name, value: asRaw(value), sensitive });
  };
  const repetition = (block: UnmaskedMap, prefix: string): string[] => [
    ...targetsOf(referencesIn([block.count_expression ?? null, block.for_each_expression ?? null]), prefix),
    ...targetsOf(textsOf(block.depends_on), prefix),
  ];

  /** Gives the module's sensitive variables. */
  const visit = (module: UnmaskedMap, prefix: string, inherited: string[]): Set<string> => {
    const members: string[] = [];
    const sensitive = new Set<string>();
    for (const resource of listOr(module.resources).map(mapOr)) {
      const address = prefix + (textOf(resource.address) ?? "");
      const blocks = listOr(resource.provisioners).map(mapOr);
      const expressions = [resource, ...blocks].map((block) => block.expressions ?? null);
      resources.add(address);
      members.push(address);
      edges.set(address, [
        ...targetsOf(referencesIn(expressions), prefix),
        ...repetition(resource, prefix),
        ...inherited,
      ]);
      provisioners.set(address, textsOf(blocks.map((block) => block.type ?? null)));
      addLiteral("", literalsIn(expressions));
    }
    for (const [name, field] of entriesOf(mapOr(module.outputs))) {
      const output = mapOr(field);
      const node = `${prefix}output.${name}`;
      members.push(node);
      edges.set(node, [...targetsOf(referencesIn(output.expression), prefix), ...repetition(output, prefix)]);
      addLiteral(name, literalsIn(output.expression), isHidden(output));
    }
    for (const [name, field] of entriesOf(mapOr(module.module_calls))) {
      const call = mapOr(field);
      const inner = `${prefix}module.${name}.`;
      const hidden = visit(mapOr(call.module), inner, [...inherited, ...repetition(call, prefix)]);
      members.push(inner.slice(0, -1));
      for (const [variable, expression] of entriesOf(mapOr(call.expressions))) {
        const references = referencesIn(expression);
        edges.set(`${inner}var.${variable}`, targetsOf(references, prefix));
        addLiteral(variable, literalsIn(expression), hidden.has(variable));
        const passed = references.length === 1 ? /^var\.([^.[]+)$/.exec(references[0] ?? "")?.[1] : undefined;
        if (passed && hidden.has(variable)) sensitive.add(passed);
      }
      addLiteral("source", call.source);
    }
    for (const [name, variable] of entriesOf(mapOr(module.variables))) {
      if (isHidden(variable)) sensitive.add(name);
      addLiteral(name, mapOr(variable).default, isHidden(variable));
    }
    edges.set(prefix.slice(0, -1), members);
    return sensitive;
  };

  const root = mapOr(configuration.root_module);
  const sensitiveVariables = visit(root, "", []);
  for (const provider of Object.values(mapOr(configuration.provider_config))) {
    addLiteral("", literalsIn(mapOr(provider).expressions));
  }
  const outputs = mapOr(root.outputs);
  const sensitiveOutputs = new Set(
    entriesOf(outputs).flatMap(([name]) => (isHidden(childOf(outputs, name)) ? [name] : [])),
  );
  return { needs: followToResources(edges, resources), provisioners, sensitiveVariables, sensitiveOutputs, literals };
}
