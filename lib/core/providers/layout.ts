/** Follows a walk down a value, and says of each list on the way whether its order means anything. */
import { EACH_KEY, INNER_LIST, OWN_ORDER, type Shape } from "./model";

export class Layout {
  /** Undefined where no schema says, or where two disagree. */
  readonly order: "set" | "list" | undefined;
  /** This place in each schema that has it. */
  private readonly shapes: Shape[];
  private readonly children = new Map<string, Layout | undefined>();

  private constructor(shapes: Shape[]) {
    this.shapes = shapes;
    const [order, other] = new Set(shapes.flatMap((shape) => shape[OWN_ORDER] ?? []));
    this.order = other === undefined && (order === "set" || order === "list") ? order : undefined;
  }

  static of(found: (Shape[string] | undefined)[]): Layout | undefined {
    const shapes = found.filter((shape) => typeof shape === "object");
    return shapes.length > 0 ? new Layout(shapes) : undefined;
  }

  /** Of an attribute, or of a map's value. */
  at(key: string): Layout | undefined {
    const named = key !== OWN_ORDER && key !== INNER_LIST && this.shapes.some((shape) => Object.hasOwn(shape, key));
    return this.child(named ? key : EACH_KEY);
  }

  /** Of one of this list's items. */
  item(value: unknown): Layout | undefined {
    return Array.isArray(value) ? this.child(INNER_LIST) : this;
  }

  /** Of a map that holds this place's value under `key`. */
  under(key: string): Layout {
    return new Layout(this.shapes.map((shape) => ({ [key]: shape })));
  }

  private child(step: string): Layout | undefined {
    if (!this.children.has(step))
      this.children.set(
        step,
        Layout.of(this.shapes.map((shape) => shape[Object.hasOwn(shape, step) ? step : EACH_KEY])),
      );
    return this.children.get(step);
  }
}
