import type { OperatorSettings } from "@shirase/contract/accounts";
import type { Site, SiteChange } from "@shirase/contract/site";
import { DEFAULT_SITE } from "@shirase/contract/site-wording";
import { sql } from "drizzle-orm";
import { commitOne } from "../platform/commit.ts";
import type { Control } from "../platform/core.ts";
import { operatorSettings } from "./schema.ts";

const DEFAULT_SETTINGS: OperatorSettings = { signUpOpen: true, requireVerifiedEmail: false };

export async function readOperatorSettings(control: Control): Promise<OperatorSettings> {
  const { signUpOpen, requireVerifiedEmail } =
    (await control.db.select().from(operatorSettings).get()) ?? DEFAULT_SETTINGS;
  return { signUpOpen, requireVerifiedEmail };
}

export async function changeOperatorSettings(
  control: Control,
  change: Partial<OperatorSettings>,
): Promise<OperatorSettings> {
  await commitOne(
    control,
    control.db
      .insert(operatorSettings)
      .values({ id: 1, ...DEFAULT_SETTINGS, ...change })
      .onConflictDoUpdate({ target: operatorSettings.id, set: { id: 1, ...change } }),
  );
  return readOperatorSettings(control);
}

export async function readSite(control: Control): Promise<Site> {
  const row = await control.db.select({ site: operatorSettings.site }).from(operatorSettings).get();
  return { ...DEFAULT_SITE, ...row?.site };
}

/** A merge patch: what is left out stays, and `null` gives way to the default. */
export async function changeSite(control: Control, change: SiteChange): Promise<Site> {
  const patch = JSON.stringify(change);
  await commitOne(
    control,
    control.db
      .insert(operatorSettings)
      .values({ id: 1, ...DEFAULT_SETTINGS, site: sql`json_patch('{}', ${patch})` })
      .onConflictDoUpdate({
        target: operatorSettings.id,
        set: { site: sql`json_patch(coalesce(${operatorSettings.site}, '{}'), ${patch})` },
      }),
  );
  return readSite(control);
}
