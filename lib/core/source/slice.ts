/**
 * What of one expression can bear on one part of its value. It may keep too much, and must never keep too little:
 * what is withheld as secret rests on it.
 */
import type { StepNote } from "@/lib/core/terraform/trace";
import { type Access, childrenOf, type Expression, keyOf, type Literal, type Loop } from "./expression";

/** Any element of a collection. */
export const ANY = 0;
/** Its keys alone. */
export const KEYS = 1;
/** Each element of a list, or else the value itself, as `[*]` has it. */
const SPLAT = 2;
/** Any element of a list. In JSON, a lone nested block may be written without one. */
export const POSITION = 3;

/** The way into a value. */
export type Selector = readonly (string | typeof ANY | typeof KEYS | typeof SPLAT | typeof POSITION)[];

interface Role {
  /** It only chooses the value, as a condition or a key does. */
  chooses: boolean;
  /** It lies in an expression that is known to be secret. */
  secret: boolean;
}

export interface Use extends Role {
  /** `var.sizes[local.env]` is `["var", "sizes", ANY]`. */
  path: Selector;
}

export interface Slice {
  kept: Set<Expression>;
  literals: (Role & { literal: Literal })[];
  uses: Use[];
  note?: StepNote;
  /** The part is written out as a list or an object, though perhaps an empty one. */
  isWritten?: true;
}

export interface Slicing {
  secrets: ReadonlySet<Expression>;
  /** The key that an index comes to, where that is certain. */
  keyFor?: (index: Expression) => string | undefined;
}

interface Binding {
  loop: Loop;
  gives: "key" | "value" | "both";
  outer: Bindings;
}

type Bindings = ReadonlyMap<string, Binding>;

interface Context extends Role {
  bindings: Bindings;
}

const LONGEST_SELECTOR = 12;
const KEEP_SHAPE = new Set(["merge", "try", "coalesce", "tomap", "sensitive", "nonsensitive", "ephemeralasnull"]);
const REORDER = new Set(["toset", "tolist", "concat", "distinct", "compact", "values", "coalescelist", "reverse"]);
const READS_FILE = /^(file(base64)?(md5|sha\d+)?|fileset|templatefile)$/;
const VOLATILE = new Set(["timestamp", "plantimestamp", "uuid", "bcrypt"]);

function bound(bindings: Bindings, loop: Loop, isIterator = false): Bindings {
  const inner = new Map(bindings).set(loop.valueName, { loop, gives: isIterator ? "both" : "value", outer: bindings });
  return loop.keyName ? inner.set(loop.keyName, { loop, gives: "key", outer: bindings }) : inner;
}

/** What `each.key`, `each.value.size` and a dynamic block's iterator take from their collection. */
export function intoCollection([name, ...rest]: Selector): Selector {
  return name === "key" ? [KEYS] : name === "value" ? [ANY, ...rest] : [];
}

class Slicer {
  readonly slice: Slice = { kept: new Set(), literals: [], uses: [] };
  private readonly asked = new Map<Expression, Set<string>>();

  constructor(private readonly slicing: Slicing) {}

  visit(node: Expression, wanted: Selector, given: Context): void {
    const selector = wanted.slice(0, LONGEST_SELECTOR);
    const context = this.slicing.secrets.has(node) ? { ...given, secret: true } : given;
    const { chooses, secret } = context;
    const question = JSON.stringify([selector, chooses, secret]);
    const asked = this.asked.get(node) ?? new Set();
    if (asked.has(question)) return;
    this.asked.set(node, asked.add(question));
    this.slice.kept.add(node);
    if (selector.length === 0 && !chooses && (node.kind === "tuple" || node.kind === "object"))
      this.slice.isWritten = true;
    if (node.kind === "literal") this.slice.literals.push({ literal: node, chooses, secret });
    else this.visitParts(node, selector, context);
  }

  private choose(node: Expression | undefined, context: Context, selector: Selector = []): void {
    if (node) this.visit(node, selector, { ...context, chooses: true, secret: false });
  }

  private visitParts(node: Exclude<Expression, Literal>, selector: Selector, context: Context): unknown {
    const [first, ...rest] = selector;
    switch (node.kind) {
      case "name":
        return this.name(node.name, selector, context);
      case "access":
        return this.visit(node.of, this.accessed(node.steps, selector, context), context);
      case "parentheses":
        return this.visit(node.inner, selector, context);
      case "call":
        return this.call(node, selector, context);
      case "object":
        return this.object(node, selector, context);
      case "template":
        return this.template(node, selector, context);
      case "tuple": {
        const one = typeof first === "string" && /^\d+$/.test(first) ? node.items[Number(first)] : undefined;
        // JSON may write a lone nested block as a list of one.
        const inner = typeof first === "string" && !one ? [] : rest;
        for (const item of one ? [one] : node.items) this.visit(item, inner, context);
        return;
      }
      case "conditional":
        this.choose(node.condition, context);
        for (const branch of node.branches) this.visit(branch, selector, context);
        return;
      case "for": {
        const inner = { ...context, bindings: bound(context.bindings, node.loop) };
        this.choose(node.loop.collection, context, [KEYS]);
        this.choose(node.condition, inner);
        if (node.key && (first === undefined || first === KEYS)) this.visit(node.key, [], inner);
        else this.choose(node.key, inner);
        if (first !== KEYS || !node.key) this.visit(node.value, node.groups || first === SPLAT ? [] : rest, inner);
        return;
      }
      case "blocks":
        for (const { body, dynamic } of node.blocks) {
          this.choose(dynamic?.collection, context, [KEYS]);
          const bindings = dynamic ? bound(context.bindings, dynamic, true) : context.bindings;
          this.visit(body, typeof first === "string" ? selector : rest, { ...context, bindings });
        }
        return;
      default:
        if (node.kind === "opaque" && node.why === "masked") this.slice.note ??= "sensitive";
        if (node.kind === "opaque" && (node.why === "unreadable" || node.why === "constant"))
          this.slice.note = node.why;
        for (const child of childrenOf(node)) this.visit(child, [], context);
        return;
    }
  }

  private name(name: string, selector: Selector, context: Context): void {
    const binding = context.bindings.get(name);
    if (binding) {
      const { loop, gives, outer } = binding;
      const inner = intoCollection(gives === "both" ? selector : [gives, ...selector]);
      this.visit(loop.collection, inner, { ...context, bindings: outer });
    } else if (name !== "null")
      this.slice.uses.push({ path: [name, ...selector], chooses: context.chooses, secret: context.secret });
  }

  /** After a splat, only names are sure to apply to each element. */
  private accessed(steps: Access[], selector: Selector, context: Context): Selector {
    const keys = steps.map((step): Selector[number] => {
      if (typeof step === "string") return step === "*" ? SPLAT : step;
      this.choose(step, context);
      return step.kind === "literal" ? step.text : (this.slicing.keyFor?.(step) ?? ANY);
    });
    const splat = steps.indexOf("*");
    if (splat < 0) return [...keys, ...selector];
    const index = steps.findIndex((step, at) => at > splat && typeof step !== "string");
    return index < 0 ? keys : keys.slice(0, index);
  }

  private object({ entries }: Expression & { kind: "object" }, selector: Selector, context: Context): void {
    const [first, ...rest] = selector.slice(selector[0] === SPLAT || selector[0] === POSITION ? 1 : 0);
    for (const entry of entries) {
      const key = keyOf(entry);
      if (typeof first === "string" && key !== undefined && key !== first) continue;
      if (first === undefined || first === KEYS) this.visit(entry.key, [], context);
      else this.choose(entry.key, context);
      if (first !== KEYS) this.visit(entry.value, rest, context);
    }
  }

  private call({ name, args, expands }: Expression & { kind: "call" }, selector: Selector, context: Context): void {
    if (READS_FILE.test(name)) this.slice.note = "file";
    else if (VOLATILE.has(name)) this.slice.note ??= "volatile";
    const [collection, key, fallback] = args;
    if ((name === "lookup" || name === "element") && collection && key && !expands) {
      const [chosen = ANY] = this.accessed([key], [], context);
      this.visit(collection, [name === "lookup" ? chosen : ANY, ...selector], context);
      if (fallback) this.visit(fallback, selector, context);
      return;
    }
    const reordered: Selector = selector.length === 0 || selector[0] === KEYS ? [] : [ANY, ...selector.slice(1)];
    const inner: Selector = KEEP_SHAPE.has(name) ? selector : REORDER.has(name) ? reordered : [];
    for (const argument of args) {
      const isList = expands && argument === args.at(-1);
      // A file's name picks its content, and is no part of it.
      if (argument === collection && READS_FILE.test(name) && name !== "fileset") this.choose(argument, context);
      else
        this.visit(argument, name === "keys" ? [KEYS] : isList && inner.length > 0 ? [ANY, ...inner] : inner, context);
    }
  }

  private template({ pieces }: Expression & { kind: "template" }, selector: Selector, context: Context): void {
    const scopes = [context];
    for (const piece of pieces) {
      const current = scopes.at(-1) ?? context;
      // A template of one interpolation gives that value as it is.
      if (piece.kind !== "directive") this.visit(piece, pieces.length === 1 ? selector : [], current);
      else if (piece.loop) {
        this.choose(piece.loop.collection, current, [KEYS]);
        scopes.push({ ...current, bindings: bound(current.bindings, piece.loop) });
      } else if (piece.word === "endfor") scopes.pop();
      else this.choose(piece.condition, current);
    }
  }
}

export function sliceOf(expression: Expression, selector: Selector, slicing: Slicing): Slice {
  const slicer = new Slicer(slicing);
  slicer.visit(expression, selector, { bindings: new Map(), chooses: false, secret: false });
  return slicer.slice;
}
