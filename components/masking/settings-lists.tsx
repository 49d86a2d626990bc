import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { Time } from "@/components/ui/time";
import type { Overview, Place, ShownRule, ShownSchema } from "@/lib/admin/masking/model";
import { placeLabel } from "@/lib/admin/masking/place";
import type { SchemaSummary } from "@/lib/core/providers/summary";
import { plural } from "@/lib/core/text/words";
import { RemoveButton } from "./settings-actions";

const badges = {
  mask: <Badge tone="accent">Masked</Badge>,
  "not-generated": <Badge tone="warning">Not a secret</Badge>,
  exempt: <Badge tone="warning">Exempt</Badge>,
};

const SHOWN_AGAIN = "become readable again in the versions that the bucket still has";

const onRemoval = {
  mask: `Values that only this rule masked ${SHOWN_AGAIN}. Values marked as secret, and stored plans, stay masked.`,
  "not-generated": "Values at this path that look generated are masked again, in versions and in stored plans.",
  schema: `Values that only this schema masked ${SHOWN_AGAIN}. Stored plans stay masked.`,
};

interface LineProps {
  name: string;
  badge?: ReactNode;
  detail?: ReactNode;
  origin: ReactNode;
  children?: ReactNode;
}

function Line({ name, badge, detail, origin, children }: LineProps): ReactNode {
  return (
    <li className="flex flex-wrap items-center gap-x-4 gap-y-2 px-4 py-3">
      <div className="wrap-anywhere min-w-0 flex-1 basis-full sm:basis-72 space-y-0.5">
        <p className="flex flex-wrap items-center gap-x-2 gap-y-1">
          <code className="min-w-0 font-medium text-[13px]">{name}</code> {badge}
        </p>
        <p className="text-fg-muted text-xs">{detail}</p>
      </div>
      <p className="wrap-anywhere min-w-0 text-fg-subtle text-xs max-sm:flex-1">{origin}</p>
      {children}
    </li>
  );
}

function Lines({ label, empty, lines }: { label: string; empty: string; lines: ReactNode[] }): ReactNode {
  if (lines.length === 0) return <p className="px-4 py-5 text-fg-muted">{empty}</p>;
  return (
    <ul aria-label={label} className="divide-y">
      {lines}
    </ul>
  );
}

function madeBy(who: string, at: string): ReactNode {
  return (
    <>
      {who}, <Time value={at} />
    </>
  );
}

function nameOf({ resource, path, type }: Place & { type?: string | null }): string {
  return placeLabel({ resource: type && resource === "*" ? `every ${type}` : resource, path });
}

/** Two apps may share a name, so the key and source say which. */
function scopeOf({ app }: ShownRule): ReactNode {
  if (!app) return "In every app";
  return (
    <>
      In{" "}
      <Link href={`/apps/${app.id}`} className="link underline">
        {app.name}
      </Link>{" "}
      · {app.source} · {app.key}
    </>
  );
}

export function StoredRules({ rules }: { rules: ShownRule[] }): ReactNode {
  const lines = rules.map((rule) => (
    <Line
      key={rule.id}
      name={nameOf(rule)}
      badge={badges[rule.kind]}
      detail={scopeOf(rule)}
      origin={madeBy(rule.createdBy, rule.createdAt)}
    >
      <RemoveButton
        route={`rules/${rule.id}`}
        noun="rule"
        label={`${nameOf(rule)} in ${rule.app?.key ?? "every app"}`}
        consequence={onRemoval[rule.kind]}
      />
    </Line>
  ));
  return (
    <Lines
      label="Masking rules"
      empty="None yet. Choose “Mark as secret” or “Not a secret” beside a value in an app or a plan."
      lines={lines}
    />
  );
}

export function ConfigRules({ config }: Pick<Overview, "config">): ReactNode {
  const lists = [
    ["mask", config.mask],
    ["not-generated", config.notGenerated],
    ["exempt", config.exempt],
  ] as const;
  const lines = lists.flatMap(([kind, rules]) =>
    rules.map((rule, position) => (
      <Line key={`${kind} ${position}`} name={nameOf(rule)} badge={badges[kind]} origin="In every app" />
    )),
  );
  return <Lines label="Rules in the config file" empty="There are none." lines={lines} />;
}

function coverageOf({ types, sensitivePaths, sets }: SchemaSummary): string {
  return [plural(types, "type"), plural(sensitivePaths, "sensitive attribute"), plural(sets, "set")].join(" · ");
}

export function Schemas({ uploaded, configured }: { uploaded: ShownSchema[]; configured: SchemaSummary[] }): ReactNode {
  const lines = [
    ...uploaded.map((schema) => (
      <Line
        key={schema.id}
        name={schema.address}
        detail={coverageOf(schema)}
        origin={madeBy(schema.uploadedBy, schema.uploadedAt)}
      >
        <RemoveButton
          route={`schemas/${schema.id}`}
          noun="schema"
          label={schema.address}
          consequence={onRemoval.schema}
        />
      </Line>
    )),
    ...configured.map((schema, position) => (
      <Line key={position} name={schema.address} detail={coverageOf(schema)} origin="From the config file" />
    )),
  ];
  return (
    <Lines
      label="Provider schemas"
      empty="None yet. Upload one for a provider of your own, or one newer than this release."
      lines={lines}
    />
  );
}
