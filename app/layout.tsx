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
      </body>
    </html>
  );
}
