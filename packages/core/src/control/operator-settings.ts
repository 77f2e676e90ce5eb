import type { OperatorSettings } from "@shirase/contract/accounts";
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
