import { FocusKeeper } from "@/components/shell/focus-keeper";
import "@fontsource-variable/inter";
import "@fontsource-variable/jetbrains-mono";
import "./globals.css";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { QueryScope } from "@/components/ui/query-scope";
import { ShortcutHelp } from "@/components/ui/shortcut-help";

export const metadata: Metadata = {
  title: { default: "Statehouse", template: "%s · Statehouse" },
  description: "Browse Terraform and OpenTofu state, compare versions and review plans.",
  icons: { icon: { url: "/icon.svg", type: "image/svg+xml", sizes: "any" } },
  robots: { index: false },
};

// A prerendered page could not carry the request's script nonce.
export const dynamic = "force-dynamic";

export default function RootLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    <html lang="en">
      <body>
        <QueryScope>{children}</QueryScope>
        <ShortcutHelp />
        <FocusKeeper />
        <noscript>
          <p className="fixed inset-x-0 bottom-0 z-50 border-t bg-warning-soft px-4 py-2 text-center">
            Statehouse needs JavaScript to sign in, review and filter. Allow it for this site.
          </p>
        </noscript>
      </body>
    </html>
  );
}
