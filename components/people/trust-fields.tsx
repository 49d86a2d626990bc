"use client";

import { type ReactNode, useState } from "react";
import { Checkbox } from "@/components/ui/checkbox";
import { Field } from "@/components/ui/field";
import { Input } from "@/components/ui/input";
import { Select } from "@/components/ui/select";
import type { TrustJson } from "@/lib/access/ci/json";
import type { AppName } from "@/lib/core/permissions/access";
import { type CiService, ciServices, hostedIssuers, jobScopes } from "@/lib/core/permissions/ci-services";
import { PatternMatches } from "./pattern-matches";
import { scopeWords } from "./token-fields";
import { ciServiceWords } from "./words";

export type Terms = Pick<TrustJson, "name" | "pattern" | "scopes" | "applyRef">;

export function readTerms(fields: FormData): Terms {
  return {
    name: String(fields.get("name")),
    pattern: String(fields.get("pattern")),
    scopes: jobScopes.filter((scope) => scope === "view" || fields.getAll("scopes").includes(scope)),
    applyRef: String(fields.get("applyRef") ?? "").trim() || null,
  };
}

export function readIdentity(fields: FormData): Record<string, unknown> {
  return {
    service: fields.get("service"),
    issuer: String(fields.get("issuer")).trim() || undefined,
    repositoryId: fields.get("repositoryId"),
  };
}

export function IdentityFields(): ReactNode {
  const [service, setService] = useState<CiService>("github");
  const words = ciServiceWords[service];
  return (
    <>
      <Field label="CI service">
        <Select name="service" value={service} onChange={(event) => setService(event.target.value as CiService)}>
          {ciServices.map((name) => (
            <option key={name} value={name}>
              {ciServiceWords[name].label}
            </option>
          ))}
        </Select>
      </Field>
      <Field label="Issuer" hint={words.issuerHint}>
        <Input name="issuer" type="url" placeholder={hostedIssuers[service]} autoComplete="off" />
      </Field>
      <Field label="Repository id" hint={words.idHint}>
        <Input
          name="repositoryId"
          inputMode="numeric"
          pattern="\s*[1-9][0-9]*\s*"
          title="The repository's number, not its name."
          placeholder="123456789"
          required
          autoComplete="off"
        />
      </Field>
    </>
  );
}

export function TermsFields({ terms, apps }: { terms: Terms; apps: AppName[] }): ReactNode {
  const [pattern, setPattern] = useState(terms.pattern);
  const [applies, setApplies] = useState(terms.scopes.includes("plan:apply"));
  const matches = pattern.trim() && <PatternMatches patterns={[pattern.trim()]} apps={apps} />;
  return (
    <>
      <Field label="Name">
        <Input
          name="name"
          placeholder="acme/infra"
          defaultValue={terms.name}
          maxLength={200}
          required
          autoComplete="off"
        />
      </Field>
      <Field label="Apps" hint={matches || "Patterns, separated by commas. * is every app."}>
        <Input
          name="pattern"
          placeholder="shop-*, network"
          className="font-mono"
          required
          autoComplete="off"
          value={pattern}
          onChange={(event) => setPattern(event.target.value)}
        />
      </Field>
      <fieldset className="min-w-0 space-y-2">
        <legend className="font-medium">What its jobs may do</legend>
        <div className="flex flex-col rounded-md border px-3 py-1.5">
          <Checkbox label={scopeWords.view} checked disabled />
          <Checkbox
            name="scopes"
            value="plan:submit"
            label={scopeWords["plan:submit"]}
            defaultChecked={terms.scopes.includes("plan:submit")}
          />
          <Checkbox
            name="scopes"
            value="plan:apply"
            label={scopeWords["plan:apply"]}
            checked={applies}
            onChange={() => setApplies(!applies)}
          />
        </div>
      </fieldset>
      {applies && (
        <Field label="Apply only from" hint="A branch or a full ref. If it is empty, a job on any branch can apply.">
          <Input name="applyRef" className="font-mono" defaultValue={terms.applyRef ?? ""} autoComplete="off" />
        </Field>
      )}
    </>
  );
}
