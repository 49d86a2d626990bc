import { ExternalLink } from "lucide-react";
import type { ReactNode } from "react";
import { Fact } from "@/components/ui/fact";
import type { Profile } from "@/lib/state/profile/service";
import { GroupBadge } from "./owner-list";
import { ProfileButton } from "./profile-dialog";

export function Owners({ owners: { people, groups } }: Pick<Profile, "owners">): ReactNode {
  return (
    <span className="flex min-w-0 flex-wrap items-center gap-1">
      {groups.map((name) => (
        <GroupBadge key={name} name={name} />
      ))}
      {people.map(({ id, name, email }, index) => (
        <span key={id} title={email}>
          {name}
          {index < people.length - 1 && ","}
        </span>
      ))}
    </span>
  );
}

/** What an app is, and where to read more. */
export function AppProfile({ appId, profile }: { appId: string; profile: Profile }): ReactNode {
  const { description, links, canEdit } = profile;
  return (
    <>
      {description && <p className="mt-1 max-w-3xl whitespace-pre-line">{description}</p>}
      <div className="mt-1 flex flex-wrap items-center gap-x-4 gap-y-1 text-[13px] empty:hidden">
        {links.map(({ label, url }) => (
          <Fact key={`${label} ${url}`} Icon={ExternalLink} href={url}>
            {label}
          </Fact>
        ))}
        {canEdit && <ProfileButton appId={appId} profile={{ description, links }} />}
      </div>
    </>
  );
}
