import { ArrowLeftRight } from "lucide-react";
import Form from "next/form";
import type { ReactNode } from "react";
import { Button, ButtonLink } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { Input } from "@/components/ui/input";
import type { AppRef } from "@/lib/insight/estate/app-ref";
import { withParams } from "@/lib/insight/estate/links";

interface AppPickersProps {
  apps: AppRef[];
  /** Each an app's id or key. */
  a: string;
  b: string;
}

export function AppPickers({ apps, a, b }: AppPickersProps): ReactNode {
  const picker = (name: string, label: string, chosen: string): ReactNode => (
    <Field label={label} className="flex-1 basis-56 sm:max-w-sm">
      <Input
        key={chosen}
        name={name}
        list="app-keys"
        required
        autoComplete="off"
        spellCheck={false}
        placeholder="Type part of an app's key"
        defaultValue={apps.find(({ id }) => id === chosen)?.key ?? chosen}
      />
    </Field>
  );
  return (
    <Form action="/estate/compare" className="mb-4 flex flex-wrap items-end gap-2">
      {picker("a", "This app", a)}
      {picker("b", "Against", b)}
      <datalist id="app-keys">
        {[...new Set(apps.map(({ key }) => key))].map((key) => (
          <option key={key} value={key} />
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
