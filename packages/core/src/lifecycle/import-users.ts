import { fieldError, ShiraseError } from "@shirase/contract/errors";
import { Filter } from "@shirase/contract/filters";
import type { ImportResult } from "@shirase/contract/imports";
import { parse } from "@shirase/contract/parse";
import { UserImportRow } from "@shirase/contract/users";
import { z } from "zod";
import type { App } from "../apps/app.ts";
import { required } from "../audience/address.ts";
import { erasedUsers, wasErased } from "../audience/erased.ts";
import { type Definitions, expandWith, readDefinitions } from "../audience/expand-filter.ts";
import { type Effect, importRows } from "../audience/imports.ts";
import { saveUsers, type UserChange } from "../audience/users.ts";
import { findTemplates, type Templates } from "../content/resolve.ts";
import { checkReminder } from "../features/reminders/rule.ts";
import { withImportedTemplate } from "../features/reminders/rule-templates.ts";
import { saveReminders, type UserReminder } from "../features/reminders/save-reminders.ts";
import type { Core } from "../platform/core.ts";

type ImportedUser = Omit<UserChange, "reminders"> & { reminders?: Omit<UserReminder, "userId">[] };

const NamingTemplates = z.object({
  reminders: z.array(z.object({ payload: z.object({ template: z.string().optional() }) })),
});

const HavingFilters = z.object({ reminders: z.array(z.object({ unless: Filter.nullish() })) });

function readRow(app: App, row: unknown, templates: Templates, segments: Definitions): ImportedUser {
  const input = parse(UserImportRow, row, "row");
  if (input.id && input.userId && input.id !== input.userId)
    throw fieldError("INVALID_INPUT", "userId", "differs from id");
  const reminders = input.reminders?.map((given, index) => {
    const reminder = withImportedTemplate(given, templates, `reminders.${index}.`);
    checkReminder(app, reminder, `reminders.${index}.`);
    if (reminder.unless) expandWith(segments, reminder.unless, `reminders.${index}.unless`);
    return reminder;
  });
  return { ...input, reminders, id: required(input.id ?? input.userId, "id") };
}

export async function importUsers(core: Core, app: App, rows: unknown[], dryRun?: boolean): Promise<ImportResult> {
  async function save(changes: ImportedUser[]): Promise<(Effect | ShiraseError)[]> {
    const userIds = changes.map(({ id }) => id);
    const erased = await erasedUsers(core, app.id, userIds);
    const refuseNew = (id: string): ShiraseError | undefined => (erased.has(id) ? wasErased("userId") : undefined);
    const effects = await saveUsers(core, app, changes, { dryRun, refuseNew });
    const wanted = changes.flatMap(({ id, reminders = [] }, index) =>
      effects[index] instanceof ShiraseError ? [] : reminders.map((reminder) => ({ ...reminder, userId: id })),
    );
    const { changed, refused } = await saveReminders(core, app, wanted, dryRun);
    return changes.map(({ id }, index) => {
      const effect = effects[index] as Effect | ShiraseError;
      return refused.get(id) ?? (effect === "unchanged" && changed.has(id) ? "changed" : effect);
    });
  }
  const payloads = rows.flatMap(
    (row) => NamingTemplates.safeParse(row).data?.reminders.map(({ payload }) => payload) ?? [],
  );
  const templates = await findTemplates(core, app, payloads);
  const filters = rows.flatMap(
    (row) => HavingFilters.safeParse(row).data?.reminders.flatMap(({ unless }) => unless ?? []) ?? [],
  );
  const segments = await readDefinitions(core, app.id, filters);
  return importRows(rows, (row) => readRow(app, row, templates, segments), save);
}
