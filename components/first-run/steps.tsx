import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { CodeBlock } from "@/components/ui/code-block";
import { Link } from "@/components/ui/link";
import type { SetUpStep } from "@/lib/admin/first-run/progress";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { PipelinePicker } from "./pipeline-picker";

const BUCKET_SETTINGS = `STATEHOUSE_SOURCES=s3://YOUR_BUCKET
AWS_ACCESS_KEY_ID=…
AWS_SECRET_ACCESS_KEY=…`;

interface StepWords {
  title: string;
  /** What the team gains by it. */
  gain: string;
  How(props: { runtime: Runtime }): ReactNode;
}

function inSettings(page: string, label: string, advice: ReactNode): StepWords["How"] {
  return () => (
    <>
      <p>{advice}</p>
      <ButtonLink size="sm" href={`/settings/${page}`}>
        {label}
      </ButtonLink>
    </>
  );
}

function Bucket({ runtime: { sources } }: { runtime: Runtime }): ReactNode {
  if (sources.some(({ backend }) => backend)) {
    return (
      <p>
        This is done once every source can be listed. If one cannot, the top of each page names the fix, and so does{" "}
        <code>statehouse doctor</code>.
      </p>
    );
  }
  return (
    <>
      <p>
        Restart Statehouse with these variables. Read access is enough, and Terraform needs no change. A source can also
        be <code>gs://BUCKET</code> or <code>azurerm://ACCOUNT/CONTAINER</code>.
      </p>
      <CodeBlock code={BUCKET_SETTINGS} label="Copy the variables" />
    </>
  );
}

function Versioning({ runtime: { sources } }: { runtime: Runtime }): ReactNode {
  const commands = sources.flatMap(({ backend }) => backend?.versioningCommands ?? []);
  if (commands.length === 0) return <p>Connect your bucket first. The command for it then shows here.</p>;
  return (
    <>
      <p>Turn it on for each bucket. This stays unticked if Statehouse’s credentials may not read that setting.</p>
      {commands.map((command) => (
        <CodeBlock key={command} code={command} label="Copy the command" />
      ))}
    </>
  );
}

function FirstPlan({ runtime }: { runtime: Runtime }): ReactNode {
  return (
    <ol className="list-decimal space-y-1.5 pl-5">
      <li>
        <Link href="/settings/tokens" className="link">
          Create a token
        </Link>{" "}
        with the CI preset, and store it in your CI service as the secret <code>STATEHOUSE_TOKEN</code>.
      </li>
      <li>
        Set the variable <code>STATEHOUSE_URL</code> there to <code>{runtime.settings.url}</code>, or to wherever your
        runners reach this server.
      </li>
      <li>
        Add this pipeline, and open a pull request. It plans each root module under <code>stacks/</code>, on a runner
        that has <code>terraform</code>, Node and your cloud credentials.
        <PipelinePicker />
      </li>
    </ol>
  );
}

export const stepWords: Record<SetUpStep, StepWords> = {
  bucket: {
    title: "Connect your bucket",
    gain: "Every state in it appears as an app. Keeping state in Statehouse itself counts too.",
    How: Bucket,
  },
  versioning: {
    title: "Turn on versioning",
    gain: "Each apply is kept, so you can compare and roll back.",
    How: Versioning,
  },
  plan: { title: "Send a first plan from CI", gain: "Each pull request gets a page to review.", How: FirstPlan },
  forge: {
    title: "Connect your forge",
    gain: "On GitHub, GitLab, Gitea or Azure DevOps, a merge waits for approval.",
    How: inSettings(
      "forges",
      "Connect a forge",
      "Give Statehouse a token for GitHub, GitLab, Gitea or Azure DevOps. Then require its “statehouse” status on your main branch.",
    ),
  },
  rule: {
    title: "Add an approval rule",
    gain: "Production can need more than one approval.",
    How: inSettings(
      "approvals",
      "Add a rule",
      "Without a rule, each plan needs one approval from someone other than its author. A rule can ask for more, for an owner, or for a check.",
    ),
  },
  team: {
    title: "Invite your team",
    gain: "Nobody can approve their own plan.",
    How: inSettings(
      "people",
      "Invite someone",
      "A reviewer can approve plans. An operator can also apply and roll back.",
    ),
  },
  notifications: {
    title: "Turn on notifications",
    gain: "People hear of waiting reviews, failed applies and drift.",
    How: inSettings(
      "webhooks",
      "Add a webhook",
      <>
        Add a webhook for Slack or your own service. For mail, restart with <code>STATEHOUSE_SMTP_URL</code> and{" "}
        <code>STATEHOUSE_MAIL_FROM</code>.
      </>,
    ),
  },
};
