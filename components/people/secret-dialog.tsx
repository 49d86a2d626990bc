"use client";

import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { CodeBlock } from "@/components/ui/code-block";
import { Dialog } from "@/components/ui/dialog";
import { Time } from "@/components/ui/time";
import type { IssuedLink } from "@/lib/admin/people/links";

interface SecretDialogProps {
  title: string;
  description: ReactNode;
  secret: string;
  copyLabel: string;
  onClose: () => void;
  children?: ReactNode;
}

/** Shows something that the server cannot show again. */
export function SecretDialog({
  title,
  description,
  secret,
  copyLabel,
  onClose,
  children,
}: SecretDialogProps): ReactNode {
  return (
    <Dialog
      open
      irreplaceable
      title={title}
      description={description}
      onOpenChange={onClose}
      footer={
        <Button variant="primary" onClick={onClose}>
          Done
        </Button>
      }
    >
      <CodeBlock code={secret} label={copyLabel} />
      {children && <p className="mt-3 text-fg-subtle text-xs">{children}</p>}
    </Dialog>
  );
}

/** Without STATEHOUSE_URL the server only knows itself as localhost, and this browser knows better. */
function reachable(link: string): string {
  const { hostname, pathname, search } = new URL(link);
  return ["localhost", "127.0.0.1", "[::1]"].includes(hostname) ? location.origin + pathname + search : link;
}

export function LinkDialog({
  email,
  link,
  mailed,
  onClose,
}: {
  email: string;
  link: IssuedLink;
  mailed?: boolean;
  onClose: () => void;
}): ReactNode {
  return (
    <SecretDialog
      title={mailed ? `This link is being mailed to ${email}` : `Send this link to ${email}`}
      description={`${mailed ? "If it does not arrive, pass" : "It has not been mailed. Pass"} it on privately: whoever opens it chooses the password.`}
      secret={reachable(link.url)}
      copyLabel="Copy link"
      onClose={onClose}
    >
      It works once, until <Time value={link.expiresAt} absolute />, and is not shown again.
    </SecretDialog>
  );
}
