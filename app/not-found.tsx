import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { DeadEnd } from "@/components/shell/dead-end";

export default function NotFound(): ReactNode {
  return (
    <DeadEnd icon={<SearchX />} title="Nothing is at this address">
      The link may be wrong, or it may lead to an app that you have no access to. An admin can give you access.
    </DeadEnd>
  );
}
