/** States and plans as read, before masking. Only masking and reveal look inside a `RawValue`. */
import type { Accepts, Proof, Refuses } from "@/lib/core/types/proof";
import type { Check, Identity, Invocation, Plan, PlannedChange, StateHeader } from "./model";
import type { Path, Shown, Unmasked, UnmaskedMap, Value } from "./value";

declare const unmasked: unique symbol;

/** A value that may hold secrets. It is opaque, so that the code that carries it cannot look inside. */
export interface RawValue {
  readonly [unmasked]: true;
  readonly $: "raw";
}

export function asRaw(value: Unmasked): RawValue {
  return value as unknown as RawValue;
}

/** The only way into a `RawValue`. What it gives is still not masked. */
export function openRaw(value: RawValue): Unmasked {
  return value as unknown as Unmasked;
}

export type RawIsNotMasked = Proof<
  [
    Refuses<Value | Shown, Unmasked>,
    Refuses<Value | Shown, UnmaskedMap>,
    Refuses<Value | Shown, readonly Unmasked[]>,
    Refuses<Value | Shown, ReturnType<typeof openRaw>>,
    Refuses<Value | Shown | Unmasked, RawValue>,
    Refuses<Shown, Value>,
    Accepts<Unmasked, Value>,
  ]
>;

export interface RawInstance extends Identity {
  attributes: RawValue;
  marks: Path[];
  dependencies: string[];
  tainted?: true;
  schemaVersion?: number;
  providerAlias?: string;
  flat?: true;
  identity?: RawValue;
}

/** Tells the objects of one state apart. */
export function objectName({ address, deposed }: RawInstance): string {
  return deposed ? `${address} ${deposed}` : address;
}

export interface RawOutput {
  name: string;
  value: RawValue;
  sensitive: boolean;
}

export interface RawCheck extends Omit<Check, "problems"> {
  messages: string[];
}

export interface RawState extends StateHeader {
  kind: "state";
  /** In the file's order. */
  instances: RawInstance[];
  outputs: RawOutput[];
  checks: RawCheck[];
  /** Values that are never shown but can reveal what is secret, such as the outputs of child modules. */
  unshown: RawOutput[];
}

export interface RawChange extends Omit<PlannedChange, "before" | "after" | "importing" | "generatedConfig"> {
  before: RawValue;
  after: RawValue;
  importing?: RawValue;
  generatedConfig?: RawValue;
}

export interface RawOutputChange {
  name: string;
  actions: string[];
  before: RawValue;
  after: RawValue;
  sensitive: boolean;
}

export interface RawInvocation extends Omit<Invocation, "config"> {
  config: RawValue;
  marks: Path[];
}

export interface RawPlan
  extends Pick<
    Plan,
    "terraformVersion" | "timestamp" | "errored" | "complete" | "relevantAttributes" | "dependencies"
  > {
  kind: "plan";
  /** No-ops included. */
  changes: RawChange[];
  drift: RawChange[];
  deferred: { reason: string; change: RawChange }[];
  outputs: RawOutputChange[];
  variables: RawOutput[];
  checks: RawCheck[];
  invocations: RawInvocation[];
  configuration: RawValue;
  /** The prior state and the planned values: never shown, but they carry marks and secrets. */
  copies: RawInstance[];
  /** Likewise for the configuration's literals and the prior outputs. */
  unshown: RawOutput[];
}
