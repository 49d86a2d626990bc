/** What a route's handler may give. All of it is checked by the compiler, and none of it as a request is served. */
import * as z from "zod";
import type { RawValue } from "@/lib/core/terraform/raw";
import type { Plain } from "@/lib/core/terraform/shown";
import type { Shown, Unmasked, Value, ValueMap } from "@/lib/core/terraform/value";
import type { Accepts, Proof, Refuses } from "@/lib/core/types/proof";

/** Of a handler that returns nothing. */
export const emptyAnswer = z.object({});

export interface ViewModel<T> {
  readonly type?: T;
}

/** Declares an internal route's answer by the type that its screen shares. */
export function viewModel<T>(): ViewModel<T> {
  return {};
}

type Holds<Union, Member> = Union extends Member ? true : never;
type ItemOf<List> = List extends readonly (infer Item)[] ? Item : never;
type FieldOf<Holder, Key> = Holder extends unknown ? (Key extends keyof Holder ? Holder[Key] : never) : never;

/** These two are safe all the way down, and have no bottom. */
type WithoutValues<Given> = Exclude<
  Given,
  (Shown extends Given ? Shown : never) | (Plain extends Given ? Plain : never)
>;

type FaultsInside<Given, Declared, At extends string> = Given extends Date | Response
  ? never
  : Given extends readonly (infer Item)[]
    ? Faults<Item, ItemOf<Declared>, `${At}[]`>
    : Given extends object
      ? {
          [Key in keyof Given & string]: Faults<Exclude<Given[Key], undefined>, FieldOf<Declared, Key>, `${At}.${Key}`>;
        }[keyof Given & string]
      : never;

/** A sentence for each part that must not be sent. Assignability would allow extra fields, and whatever they hold. */
type Faults<Given, Declared, At extends string = "answer"> = [Given] extends [never]
  ? never
  : [Declared] extends [never]
    ? `${At} is not declared`
    : unknown extends Given | Declared
      ? `${At} could be anything`
      : true extends Holds<Given, { $: "raw" | "unmasked" }>
        ? `${At} is not masked`
        : true extends Holds<Given, { $: string; digest: string }>
          ? `${At} has keyed hashes: use toShown`
          : FaultsInside<WithoutValues<Given>, Declared, At>;

/** Anything, if `Given` has no fault. Otherwise a type that it cannot have, which puts the faults in the error. */
export type Sendable<Given, Declared> = unknown extends Given
  ? never
  : [Faults<Given, Declared>] extends [never]
    ? unknown
    : Faults<Given, Declared>;

/** What a route has declared: its JSON, nothing in place of `{}`, and a `Response` only if it names a file. */
export type Promised<Answer, File extends string> =
  | Answer
  | (Answer extends z.infer<typeof emptyAnswer> ? Awaited<Promise<void>> : never)
  | ([File] extends [never] ? never : Response);

interface Nested<T> {
  items: { rows: { cells: { value?: T }[] }[] }[];
}

type Sends<T> = Accepts<Sendable<Nested<T>, Nested<T>>, Nested<T>>;
type Withholds<T> = Refuses<Sendable<Nested<T>, Nested<T>>, Nested<T>>;

export type OnlyWhatIsDeclaredAndMasked = Proof<
  [
    Sends<Shown>,
    Sends<Plain>,
    Withholds<Value>,
    Withholds<Unmasked>,
    Withholds<RawValue>,
    Withholds<ValueMap>,
    Withholds<unknown>,
    Refuses<Sendable<Nested<{ id: 1; extra?: 1 }>, Nested<{ id: 1 }>>, Nested<{ id: 1; extra?: 1 }>>,
    Refuses<Promised<{ id: string }, never>, Response>,
    Refuses<Promised<{ id: string }, never>, undefined>,
    Refuses<Promised<never, "text/csv">, { id: string }>,
  ]
>;
