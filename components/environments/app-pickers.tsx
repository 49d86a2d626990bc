import { ArrowLeftRight } from "lucide-react";
import Form from "next/form";
import type { ReactNode } from "react";
import { Button, ButtonLink } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { Input } from "@/components/ui/input";
import { appLabel } from "@/lib/core/terraform/workspace";
import { withParams } from "@/lib/insight/estate/links";
import type { AppRef } from "@/lib/state/apps/app-ref";

interface AppPickersProps {
  apps: AppRef[];
  /** Each an app's id, key or shown name. */
  a: string;
  b: string;
}

export function AppPickers({ apps, a, b }: AppPickersProps): ReactNode {
  const labels = new Map(apps.map((app) => [app.id, appLabel(app)]));
  const picker = (name: string, label: string, chosen: string): ReactNode => (
    <Field label={label} className="grow basis-full sm:max-w-md sm:basis-56">
      <Input
        key={chosen}
        name={name}
        list="app-names"
        required
        autoComplete="off"
        spellCheck={false}
        placeholder="Type part of an app's name"
        defaultValue={labels.get(chosen) ?? chosen}
      />
    </Field>
  );
  return (
    <Form action="/estate/compare" className="mb-4 flex flex-wrap items-end gap-2">
      {picker("a", "This app", a)}
      {picker("b", "Against", b)}
      <datalist id="app-names">
        {[...labels].map(([id, label]) => (
          <option key={id} value={label} />
        ))}
      </datalist>
      <Button type="submit" variant="primary">
        Compare
      </Button>
      {a && b && (
        <ButtonLink href={withParams("/estate/compare", { a: b, b: a })}>
          <ArrowLeftRight aria-hidden /> Swap
        </ButtonLink>
      )}
    </Form>
  );
}
