"use client";

import { createContext, type ReactNode, use, useCallback, useRef, useState } from "react";
import { Dialog } from "@/components/ui/dialog";
import { Field } from "@/components/ui/field";
import { Select } from "@/components/ui/select";
import type { Candidate, Control } from "./candidates";
import { ExemptForm } from "./exempt-form";
import { MarkForm } from "./mark-form";
import { Outcome } from "./outcome";

/** Opens the dialog. With several candidates, it asks which. */
type Open = (control: Control, candidates: Candidate[]) => void;

const OpenContext = createContext<Open | undefined>(undefined);

/** Undefined for all but admins, and on screens that do not show one app. */
export function useMaskingDialog(): Open | undefined {
  return use(OpenContext);
}

const controls = {
  mark: { title: "Mark as secret", Form: MarkForm, done: "The stored versions and plans have been masked again." },
  exempt: {
    title: "Not a secret",
    Form: ExemptForm,
    done: "The versions in the bucket were read again under the new rule.",
  },
};

interface ChoiceProps {
  appId: string;
  control: Control;
  candidates: Candidate[];
  onSent: () => void;
}

function Choice({ appId, control, candidates, onSent }: ChoiceProps): ReactNode {
  const [chosen, setChosen] = useState(0);
  const { Form } = controls[control];
  const candidate = candidates[chosen];
  if (!candidate) return <p>This row holds no value that can be marked.</p>;
  return (
    <div className="space-y-4">
      {candidates.length === 1 ? (
        <p className="wrap-anywhere font-mono text-fg-muted text-xs">{candidate.label}</p>
      ) : (
        <Field label="Which value">
          <Select value={chosen} onChange={(event) => setChosen(Number(event.target.value))}>
            {candidates.map(({ label }, position) => (
              <option key={position} value={position}>
                {label}
              </option>
            ))}
          </Select>
        </Field>
      )}
      <Form key={chosen} appId={appId} candidate={candidate} onSent={onSent} />
    </div>
  );
}

interface MaskingScopeProps {
  appId: string;
  isAdmin: boolean;
  children: ReactNode;
}

/** Holds the dialog above the views that a scrub replaces, so that it stays to say when the scrub is done. */
export function MaskingScope({ appId, isAdmin, children }: MaskingScopeProps): ReactNode {
  /** The candidates, and the values in them, are dropped as soon as the server has answered. */
  const [asked, setAsked] = useState<{ control: Control; candidates?: Candidate[] }>();
  const opener = useRef<Element>(null);
  const open = useCallback<Open>((control, candidates) => {
    opener.current = document.activeElement;
    setAsked({ control, candidates });
  }, []);
  function close(): void {
    setAsked(undefined);
    requestAnimationFrame(() => opener.current instanceof HTMLElement && opener.current.focus());
  }
  return (
    <OpenContext value={isAdmin ? open : undefined}>
      {children}
      {asked && (
        <Dialog open title={controls[asked.control].title} onOpenChange={close}>
          {asked.candidates ? (
            <Choice
              appId={appId}
              control={asked.control}
              candidates={asked.candidates}
              onSent={() => setAsked({ control: asked.control })}
            />
          ) : (
            <Outcome done={controls[asked.control].done} />
          )}
        </Dialog>
      )}
    </OpenContext>
  );
}
