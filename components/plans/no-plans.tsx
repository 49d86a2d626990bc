import { FileUp } from "lucide-react";
import type { ReactNode } from "react";
import { CodeBlock } from "@/components/ui/code-block";
import { EmptyState } from "@/components/ui/empty-state";

export function NoPlans(): ReactNode {
  return (
    <EmptyState icon={<FileUp />} title="No plans yet">
      Submit one from your pipeline, or drop the output of <code className="text-xs">terraform show -json</code> on this
      page.
      <CodeBlock className="mt-3" code={"terraform plan -out=tfplan\nstatehouse plan submit tfplan"} />
    </EmptyState>
  );
}
