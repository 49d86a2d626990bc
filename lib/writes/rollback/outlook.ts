/** What restoring a selection would do, judged from the masked index. Pure. */
import { type Diff, objectKey } from "@/lib/core/diff/model";
import { findMoves } from "@/lib/core/diff/moves";
import { diffStates } from "@/lib/core/diff/states";
import { groupBy } from "@/lib/core/lists/group-by";
import type { ProviderSchema } from "@/lib/core/providers/model";
import { formatAddress } from "@/lib/core/terraform/address";
import type { Instance } from "@/lib/core/terraform/model";
import { findMixedKeys, findTwins, type MixedKeys, notHeldBy, type Twins } from "./conflicts";
import { findNeeds, type Needs } from "./needs";

export interface Versions {
  /** The instances that only the head has, and only the older version. */
  head: Instance[];
  older: Instance[];
  /** Those that both have: whole if one of their type is to be restored, and otherwise by name. */
  shared: Instance[];
  sharedNames: Pick<Instance, "address" | "module">[];
}

export interface Outlook {
  /** From the head to what would be written. */
  diff: Diff;
  /** The ids of the instances whose objects come back to the state. */
  returning: string[];
  twins: Twins[];
  mixedKeys: MixedKeys[];
  needs: Needs;
  /** Restored instances that were recorded under another provider than the head uses for their resource or type. */
  otherProvider: string[];
  /** Some join instances that stay, and an alias is in use. Only the files say whether it has `for_each`. */
  joinsUnderAlias: boolean;
  /** Those whose schema version is below, or above, that of their type in the head. */
  olderSchema: string[];
  newerSchema: string[];
}

function resourceAddress(instance: Instance): string {
  return formatAddress({ ...instance, key: undefined });
}

function addressesOf(instances: readonly Instance[]): string[] {
  return [...new Set(instances.map(({ address }) => address))];
}

/** As the file will have it: the instances of a resource share one provider, which stays the head's while any stays. */
function underProviderOf(sibling: Instance | undefined, instance: Instance): Instance {
  if (!sibling || (sibling.provider === instance.provider && sibling.providerAlias === instance.providerAlias))
    return instance;
  return { ...instance, provider: sibling.provider, providerAlias: sibling.providerAlias };
}

function sameRecord(a: Instance, b: Instance | undefined): boolean {
  const content = ({ id: _, providerAlias = "", ...rest }: Instance): string => JSON.stringify([providerAlias, rest]);
  return b !== undefined && content(a) === content(b);
}

export function outlookOf(
  { head, older, shared, sharedNames }: Versions,
  isPicked: (address: string) => boolean,
  schemas?: readonly ProviderSchema[],
): Outlook {
  const picked = new Set([...head, ...older, ...shared].map(({ address }) => address).filter(isPicked));
  const isTicked = ({ address }: Instance): boolean => picked.has(address);
  const [leaving, staying] = [head.filter(isTicked), head.filter((instance) => !isTicked(instance))];
  const siblings = groupBy(
    [...staying, ...shared].filter((instance) => !isTicked(instance)),
    resourceAddress,
  );
  const replaced = new Map(leaving.map((instance) => [objectKey(instance), instance]));
  const taken = older.filter(isTicked);
  const arriving = taken.map((instance) => {
    const written = underProviderOf(siblings.get(resourceAddress(instance))?.[0], instance);
    const current = replaced.get(objectKey(instance));
    return current && written !== instance && sameRecord(written, current) ? current : written;
  });

  const returning = notHeldBy(taken, leaving).filter(({ mode }) => mode === "managed");
  const newcomers = notHeldBy(staying, older);
  const inHead = new Set([...head, ...shared, ...sharedNames].map(({ address }) => address));
  const kept = [...staying, ...shared, ...sharedNames];
  const left = older.filter((instance) => !isTicked(instance) && !inHead.has(instance.address));
  const moved = new Set([...findMoves(left, newcomers).values()].map(({ from }) => from));
  const ofType = groupBy([...staying, ...shared], ({ mode, type }) => `${mode} ${type}`);
  const usage = new Map(
    [...ofType].map(([type, all]) => [
      type,
      {
        providers: new Set(all.map(({ provider }) => provider)),
        schema: all.reduce((highest, { schemaVersion = 0 }) => Math.max(highest, schemaVersion), 0),
      },
    ]),
  );
  const usageOf = ({ mode, type }: Instance): ReturnType<typeof usage.get> => usage.get(`${mode} ${type}`);
  const schemaGap = (instance: Instance): number => (instance.schemaVersion ?? 0) - (usageOf(instance)?.schema ?? NaN);
  return {
    diff: diffStates({ instances: leaving, outputs: [] }, { instances: arriving, outputs: [] }, { schemas }),
    returning: returning.map(({ id }) => id),
    twins: findTwins(returning, [...staying, ...shared, ...taken], newcomers),
    mixedKeys: findMixedKeys(
      addressesOf(taken).filter((address) => !inHead.has(address)),
      kept.map(({ address }) => address),
    ),
    needs: findNeeds(
      taken.filter(({ mode }) => mode === "managed"),
      [...kept, ...taken, ...moved],
      left.filter((instance) => !moved.has(instance)),
    ),
    otherProvider: addressesOf(
      taken.filter(
        (instance, at) => arriving[at] !== instance || usageOf(instance)?.providers.has(instance.provider) === false,
      ),
    ),
    joinsUnderAlias: taken.some((instance) => {
      const sibling = siblings.get(resourceAddress(instance))?.[0];
      return sibling !== undefined && Boolean(sibling.providerAlias ?? instance.providerAlias);
    }),
    olderSchema: addressesOf(taken.filter((instance) => schemaGap(instance) < 0)),
    newerSchema: addressesOf(taken.filter((instance) => schemaGap(instance) > 0)),
  };
}
