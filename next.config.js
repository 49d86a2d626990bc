/** @type {import("next").NextConfig} */
export default {
  output: "standalone",
  poweredByHeader: false,
  devIndicators: false,
  images: { unoptimized: true },
  // The API and the HTTP backend must never redirect.
  skipTrailingSlashRedirect: true,
  // `npm run types` does this.
  typescript: { ignoreBuildErrors: true },
  // Both would reach outside the project: one writes a file into it, the other asks online for upgrades.
  agentRules: false,
  experimental: {
    agentUpgrade: false,
    // Each page's code loads on its first visit, which shortens start-up.
    preloadEntriesOnStart: false,
  },
};
