"use client";

import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { Checkbox } from "@/components/ui/checkbox";
import { Field } from "@/components/ui/field";
import { Input } from "@/components/ui/input";
import { Select } from "@/components/ui/select";
import type { AppName, Permission } from "@/lib/core/permissions/access";
import { patternsIn } from "@/lib/core/permissions/app-patterns";
import { PatternMatches } from "./pattern-matches";

export const scopeWords: Record<Exclude<Permission, "review">, string> = {
  view: "Read apps, diffs and plans, masked",
  comment: "Comment on plans, explain unreviewed changes",
  "plan:submit": "Submit plans",
  "plan:apply": "Apply approved plans",
  rollback: "Roll back",
  unlock: "Release locks",
  sync: "List every version now",
  reveal: "Reveal secrets, download raw state",
  "state:read": "Read raw state through the backend",
  "state:write": "Write state through the backend",
  "state:force-unlock": "Force-unlock through the backend",
  metrics: "Read metrics",
  audit: "Read people, grants, tokens and rules",
  admin: "Manage people, tokens and settings",
};

const presets: Record<string, Permission[]> = {
  CI: ["view", "plan:submit", "plan:apply"],
  "Pull requests": ["view", "plan:submit"],
  "State backend": ["view", "state:read", "state:write"],
  "Read only": ["view"],
  Auditor: ["view", "audit"],
  Metrics: ["metrics"],
};

export function readTokenFields(fields: FormData): Record<string, unknown> {
  return {
    name: fields.get("name"),
    scopes: fields.getAll("scopes"),
    grants: fields.has("patterns")
      ? patternsIn(String(fields.get("patterns"))).map((pattern) => ({ pattern }))
      : undefined,
    expiresInDays: Number(fields.get("days")),
  };
}

function AppsField({ apps }: { apps: AppName[] }): ReactNode {
  const [patterns, setPatterns] = useState("");
  return (
    <Field
      label="Only these apps"
      hint={
        patterns.trim() ? (
          <PatternMatches patterns={patternsIn(patterns)} apps={apps} />
        ) : (
          "Patterns, separated by commas. Leave it empty for every app."
        )
      }
    >
      <Input
        name="patterns"
        placeholder="shop-*, network"
        className="font-mono"
        autoComplete="off"
        value={patterns}
        onChange={(event) => setPatterns(event.target.value)}
      />
    </Field>
  );
}

/** An admin's token can be kept to some apps. A personal one covers its owner's, with at most `ownScopes`. */
export type TokenFieldsProps = { apps: AppName[] } | { ownScopes: string[] };

export function TokenFields(props: TokenFieldsProps): ReactNode {
  const own = "ownScopes" in props ? props.ownScopes : undefined;
  const isOffered = (scope: string): boolean => own?.includes(scope) ?? true;
  const [scopes, setScopes] = useState<string[]>(presets.CI?.filter(isOffered) ?? []);
  const viewIsImplied = scopes.some((scope) => scope !== "view" && scope !== "metrics");
  const toggle = (scope: string): void =>
    setScopes(scopes.includes(scope) ? scopes.filter((other) => other !== scope) : [...scopes, scope]);
  return (
    <>
      <div className="grid gap-4 sm:grid-cols-[1fr_9rem]">
        <Field label="Name">
          <Input
            name="name"
            placeholder={own ? "laptop" : "shop pipeline"}
            maxLength={100}
            required
            autoComplete="off"
          />
        </Field>
        <Field label="Expires in">
          <Select name="days" defaultValue={own ? 30 : 90}>
            {[1, 7, 30, 90, 365].map((days) => (
              <option key={days} value={days}>
                {days === 1 ? "1 day" : `${days} days`}
              </option>
            ))}
          </Select>
        </Field>
      </div>
      <fieldset className="min-w-0 space-y-2">
        <legend className="font-medium">What it may do</legend>
        {!own && (
          <div className="flex flex-wrap gap-1.5">
            {Object.entries(presets).map(([name, preset]) => (
              <Button
                key={name}
                size="sm"
                aria-pressed={preset.length === scopes.length && preset.every((scope) => scopes.includes(scope))}
                className="aria-pressed:border-accent aria-pressed:bg-accent-soft aria-pressed:text-accent"
                onClick={() => setScopes(preset)}
              >
                {name}
              </Button>
            ))}
          </div>
        )}
        <div className="flex flex-col rounded-md border px-3 py-1.5">
          {Object.entries(scopeWords)
            .filter(([scope]) => isOffered(scope))
            .map(([scope, words]) => (
              <Checkbox
                key={scope}
                name="scopes"
                value={scope}
                checked={scopes.includes(scope) || (scope === "view" && viewIsImplied)}
                disabled={scope === "view" && viewIsImplied}
                onChange={() => toggle(scope)}
                label={
                  <>
                    <span className="flex-1">{words}</span>
                    <code className="text-fg-subtle text-xs max-sm:hidden">{scope}</code>
                  </>
                }
              />
            ))}
        </div>
      </fieldset>
      {"apps" in props && <AppsField apps={props.apps} />}
    </>
  );
}
