import type { ReactNode } from "react";
import { Callout } from "@/components/ui/callout";
import { Link } from "@/components/ui/link";
import { withCode } from "@/components/ui/with-code";
import { firstInWords, plural } from "@/lib/core/text/words";
import type { ListedRefusal } from "@/lib/writes/backend/tables";
import { adviceOnDiverged } from "@/lib/writes/recovery/advice";
import { forgottenBy, type Outlook, type Sides, type Way } from "@/lib/writes/recovery/model";
import { RecoverButton } from "./recover-button";

interface WayOnProps {
  write: ListedRefusal;
  outlook: Outlook;
}

const titles: Record<Outlook["verdict"], string> = {
  damaged: "This copy is damaged, and cannot be used",
  unreadable: "The two cannot be compared",
  identical: "The current state holds all of it",
  "other-lineage": "It belongs to another state",
  ahead: "It can be stored without losing a resource",
  diverged: "Storing it whole could undo another write",
};

function Code({ children }: { children: string }): ReactNode {
  return <code className="text-xs">{children}</code>;
}

const push = <Code>terraform state push errored.tfstate</Code>;

function Advice({ outlook: { verdict, problem, sides, ways } }: Pick<WayOnProps, "outlook">): ReactNode {
  switch (verdict) {
    case "damaged":
      return (
        <>
          The run that sent it left a whole copy in its folder. Run {push} there, without <Code>-force</Code>, and only
          if History shows no write since that run began. If that copy is gone, run a plan and import what it would
          create again.
        </>
      );
    case "unreadable":
      return (
        <>
          {withCode(problem)} Mend that, with the passphrase or by rolling back to a readable version, and open this
          page again. The file is kept meanwhile.
        </>
      );
    case "identical":
      return "No resource or output differs, so nothing is left to recover.";
    case "other-lineage":
      return (
        <>
          Its lineage differs, so storing it here would replace another app’s resources. Correct the backend’s address
          in the folder of the run that sent it, run <Code>terraform init -reconfigure</Code>, and then {push}.
        </>
      );
    case "ahead":
      return "It has every resource of the current state and a higher serial, and nothing has been stored since it was refused.";
    case "diverged":
      return sides && adviceOnDiverged(sides, ways.includes("add"));
  }
}

function wordsOf(way: Way, sides: Sides): { label: string; consequence: string; forgotten: string | null } {
  const { onlyRefused, onlyCurrent, contested, changed } = sides;
  const others =
    changed > 0 ? `${plural(changed, "other resource or output", "other resources and outputs")} will` : "";
  if (way === "add")
    return {
      label: `Add ${plural(onlyRefused.count, "resource")} to the state`,
      consequence: `Adds ${firstInWords(onlyRefused.addresses.slice(0, 5), onlyRefused.count)}, and removes nothing.${others && ` ${others} stay as in the current state.`}`,
      forgotten: null,
    };
  const lost = [...onlyCurrent.addresses, ...contested.addresses].slice(0, 20);
  return {
    label: "Store it as the current state",
    consequence: `${others && `${others} be as in the refused write. `}The state that it replaces stays in History.`,
    forgotten: lost.length > 0 ? firstInWords(lost, forgottenBy(sides)) : null,
  };
}

/** What to do about a refused write, as it stands to the state now. */
export function WayOn({ write, outlook }: WayOnProps): ReactNode {
  const { verdict, ways, sides, head } = outlook;
  const settled =
    write.dismissedAt !== null &&
    (verdict === "identical" || (sides?.onlyRefused.count === 0 && sides.contested.count === 0));
  const buttons =
    sides &&
    ways.map((way) => (
      <RecoverButton
        key={way}
        writeId={write.id}
        way={way}
        expectedHead={head?.stamp ?? null}
        primary={way === "add" || verdict === "ahead"}
        {...wordsOf(way, sides)}
      />
    ));
  if (settled && verdict !== "ahead")
    return (
      <Callout tone="success" title="The current state holds every resource of it">
        {sides?.changed
          ? `The values of ${plural(sides.changed, "resource or output", "resources and outputs")} differ, as shown below. `
          : ""}
        Run a plan to see whether anything is left to do.
      </Callout>
    );
  return (
    <Callout
      tone={verdict === "identical" ? "success" : verdict === "ahead" ? "info" : "warning"}
      title={titles[verdict]}
      actions={ways.length > 0 && buttons}
    >
      <Advice outlook={outlook} />
      {write.locked && ways.length > 0 && (
        <p className="mt-1 font-medium">
          The state is{" "}
          <Link href="/locks" className="link">
            locked
          </Link>
          . Let that run end first, since it may write too.
        </p>
      )}
    </Callout>
  );
}
