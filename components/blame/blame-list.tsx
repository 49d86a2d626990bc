import type { ReactNode } from "react";
import { Link } from "@/components/ui/link";
import { LeafValue } from "@/components/values/leaf-value";
import { diffLink } from "@/lib/core/diff-view/query";
import { leafText, oneLine } from "@/lib/core/diff-view/text";
import { groupBy } from "@/lib/core/lists/group-by";
import type { Path } from "@/lib/core/terraform/value";
import { plural } from "@/lib/core/text/words";
import { isBlank } from "@/lib/insight/blame/rows";
import type { BlamedAttribute } from "@/lib/insight/blame/service";
import { diffPath } from "@/lib/state/apps/links";
import { VersionLine } from "./version-line";

function leftOut(attributes: BlamedAttribute[]): number {
  return attributes.reduce((sum, { more = 0 }) => sum + more, 0);
}

function Rows({ appId, attributes, valuePath }: Omit<BlameListProps, "order">): ReactNode {
  return (
    <>
      <dl className="font-mono text-xs leading-6">
        {attributes.map(({ clipped, label, path, value, version, app, key }) => (
          <div
            key={label}
            className="wrap-anywhere grid gap-x-4 px-4 hover:bg-subtle/60 max-sm:pb-1 sm:grid-cols-[2fr_3fr]"
          >
            <dt className="text-fg-muted">
              {version ? (
                <Link
                  href={diffLink(diffPath(app?.id ?? appId, version.id), key, path)}
                  className="block hover:underline"
                >
                  {label}
                </Link>
              ) : (
                label
              )}
            </dt>
            <dd className="min-w-0 max-sm:pl-3">
              {oneLine(value) === undefined ? (
                <details>
                  <summary className="truncate text-fg-muted">{leafText(value).slice(0, 80)}</summary>
                  <LeafValue value={value} />
                </details>
              ) : (
                <LeafValue value={value} />
              )}
              {clipped && (
                <Link href={valuePath(path)} className="link block font-sans">
                  Show the whole value
                </Link>
              )}
            </dd>
          </div>
        ))}
      </dl>
      {leftOut(attributes) > 0 && (
        <p className="px-4 pt-1 text-fg-subtle text-xs">
          And {plural(leftOut(attributes), "more attribute")}. The filter finds them.
        </p>
      )}
    </>
  );
}

interface BlameListProps {
  appId: string;
  attributes: BlamedAttribute[];
  /** The ids of the versions that changed the resource, newest first. */
  order: string[];
  /** Where a value that was cut short is shown in full. */
  valuePath: (path: Path) => string;
}

/** Attributes under the version that last set them, the most recent first. */
export function BlameList({ appId, attributes, order, valuePath }: BlameListProps): ReactNode {
  const groups = groupBy(attributes, ({ version }) => version?.id ?? "");
  return (
    <div className="divide-y">
      {[...order, ""].map((id) => {
        const group = groups.get(id) ?? [];
        const [first] = group;
        if (!first) return null;
        const folded = group.length > 10 ? group.filter(({ value }) => isBlank(value)) : [];
        return (
          <section
            key={id}
            aria-label={first.version ? `Last set by serial ${first.version.serial}` : "Not known yet"}
            className="pb-2"
          >
            <div className="mb-2 border-b bg-subtle px-4 py-2">
              {first.version ? (
                <VersionLine appId={appId} resource={first.key} write={first.version} former={first.app} />
              ) : (
                "Not known yet"
              )}
            </div>
            <Rows
              appId={appId}
              attributes={folded.length > 0 ? group.filter(({ value }) => !isBlank(value)) : group}
              valuePath={valuePath}
            />
            {folded.length > 0 && (
              <details>
                <summary className="px-4 py-1 text-fg-muted text-xs">
                  {plural(folded.length + leftOut(folded), "empty attribute")}
                </summary>
                <Rows appId={appId} attributes={folded} valuePath={valuePath} />
              </details>
            )}
          </section>
        );
      })}
    </div>
  );
}
