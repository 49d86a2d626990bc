import { checkAuthSettings } from "@/lib/access/auth/settings";
import { readSettings, type Settings } from "@/lib/platform/settings/settings";
import type { Environment } from "@/lib/platform/storage/port/source-settings";

/** With sign-in's own settings too, so that a mistake there stops the start and not the first visitor. */
export function readCheckedSettings(env: Environment): Settings {
  const settings = readSettings(env);
  checkAuthSettings(settings);
  return settings;
}
