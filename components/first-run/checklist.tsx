import { clsx } from "clsx";
import { ChevronRight, Circle, CircleCheck } from "lucide-react";
import type { ReactNode } from "react";
import { Card, CardHeader } from "@/components/ui/card";
import { Progress } from "@/components/ui/progress";
import { type SetUpProgress, type SetUpStep, setUpSteps } from "@/lib/admin/first-run/progress";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { stepWords } from "./steps";

interface StepProps {
  runtime: Runtime;
  step: SetUpStep;
  done: boolean;
  open: boolean;
}

function Step({ runtime, step, done, open }: StepProps): ReactNode {
  const { title, gain, How } = stepWords[step];
  const Icon = done ? CircleCheck : Circle;
  return (
    <li>
      <details open={open} className="group/step">
        <summary className="flex list-none items-start gap-2.5 px-4 py-2 -outline-offset-2 hover:bg-subtle/60">
          <Icon
            role="img"
            aria-label={done ? "Done:" : "To do:"}
            className={clsx("mt-0.5 size-4 shrink-0", done ? "text-success" : "text-fg-subtle")}
          />
          <span className="flex min-w-0 flex-1 flex-wrap items-baseline gap-x-3">
            <span className={clsx("font-medium", done && "text-fg-muted")}>{title}</span>{" "}
            <span className="text-[13px] text-fg-subtle">{gain}</span>
          </span>
          <ChevronRight aria-hidden className="mt-0.5 size-4 shrink-0 text-fg-subtle group-open/step:rotate-90" />
        </summary>
        <div className="wrap-anywhere max-w-4xl space-y-2 pr-4 pb-3 pl-4 text-fg-muted sm:pl-10.5 [&_code]:text-fg [&_code]:text-xs">
          <How runtime={runtime} />
        </div>
      </details>
    </li>
  );
}

interface ChecklistProps {
  runtime: Runtime;
  progress: SetUpProgress;
  /** Shows how to do the next step, where there is room for it. */
  expanded?: boolean;
  action?: ReactNode;
}

export function Checklist({ runtime, progress, expanded, action }: ChecklistProps): ReactNode {
  const left = setUpSteps.filter((step) => !progress[step]);
  const done = setUpSteps.length - left.length;
  return (
    <section aria-label="Get started">
      <Card>
        <CardHeader
          title="Get started"
          description="Each step ticks itself once it is done."
          actions={
            <>
              <span className="text-fg-muted text-xs">
                {done} of {setUpSteps.length} done
              </span>
              <Progress label="Steps done" value={done} max={setUpSteps.length} className="w-20" />
              {action}
            </>
          }
        />
        <ol className="divide-y">
          {setUpSteps.map((step) => (
            <Step
              key={step}
              runtime={runtime}
              step={step}
              done={progress[step]}
              open={Boolean(expanded) && step === left[0]}
            />
          ))}
        </ol>
      </Card>
    </section>
  );
}
