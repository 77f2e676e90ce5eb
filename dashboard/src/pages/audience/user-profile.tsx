import type { User, UserInput } from "@shirase/contract/users";
import type { ReactNode } from "react";
import { DialogButton } from "../../components/dialog.tsx";
import { TextField, ZoneField } from "../../components/fields.tsx";
import type { Values } from "../../components/form.tsx";
import { LanguageField } from "../../components/language-field.tsx";
import { Card, Facts, Labels } from "../../components/page.tsx";
import { useApp } from "../../current-app.ts";
import { BROWSER_ZONE, formatInstant, fromLocalInput, toLocalInput } from "../../format.ts";
import { categoriesOff } from "./preferences.ts";
import { PreferencesInForce } from "./preferences-in-force.tsx";

interface EditProps {
  user: User;
  title: string;
  read: (values: Values) => UserInput;
  children: ReactNode;
}

function Edit({ user, title, read, children }: EditProps): ReactNode {
  const { api, canEdit } = useApp();
  if (!canEdit) return null;
  return (
    <DialogButton
      label="Change"
      title={title}
      submit="Save"
      editing
      done="Saved"
      onSubmit={(values) =>
        api.put("/users/:userId", { params: { userId: user.id }, body: { ...read(values), create: false } })
      }
    >
      {children}
    </DialogButton>
  );
}

export function Profile({ user }: { user: User }): ReactNode {
  const { timezone, locale, tags, createdAt } = user;
  const read = (values: Values): UserInput =>
    values.changes(({ optional, list }) => ({
      timezone: optional("timezone") ?? null,
      locale: optional("locale") ?? null,
      tags: list("tags", tags),
    }));
  const edit = (
    <Edit user={user} title="Change the profile" read={read}>
      <ZoneField label="Time zone" name="timezone" optional defaultValue={timezone ?? ""} />
      <LanguageField label="Language" name="locale" optional hint="Such as en or pt-BR." defaultValue={locale ?? ""} />
      <TextField label="Tags" name="tags" optional hint="Separated by commas." defaultValue={tags.join(", ")} />
    </Edit>
  );
  const facts = {
    "Time zone": timezone ?? "Their device's",
    Language: locale ?? "Their device's",
    Tags: <Labels labels={tags} />,
    "First seen": formatInstant(createdAt),
  };
  return (
    <Card title="Profile" actions={edit}>
      <Facts facts={facts} />
    </Card>
  );
}

export function UserPreferences({ user }: { user: User }): ReactNode {
  const { quietHours, pausedUntil } = user.preferences;
  const off = categoriesOff(user.preferences);
  const paused = pausedUntil && Date.parse(pausedUntil) > Date.now() ? pausedUntil : undefined;
  const read = (values: Values): UserInput => {
    const preferences = values.changes(({ text, optional }) => {
      const [start, end] = [text("preferences.quietHours.start"), text("preferences.quietHours.end")];
      const until = optional("preferences.pausedUntil");
      return {
        quietHours: start || end ? { start, end } : null,
        pausedUntil: until ? fromLocalInput(until) : null,
      };
    });
    // The server merges categories, so one that was not touched here keeps what the user has chosen since.
    const [before, after] = [
      values.untouched.list("preferences.categories", off),
      values.list("preferences.categories", off),
    ];
    const toggled = [...before, ...after].filter((name) => before.includes(name) !== after.includes(name));
    const categories = Object.fromEntries(toggled.map((name) => [name, !after.includes(name)]));
    return { preferences: toggled.length > 0 ? { ...preferences, categories } : preferences };
  };
  const edit = (
    <Edit user={user} title="Change the preferences" read={read}>
      <div className="pair">
        <TextField
          label="Quiet from"
          name="preferences.quietHours.start"
          type="time"
          optional
          defaultValue={quietHours?.start}
          hint="On their own clock."
        />
        <TextField
          label="Quiet until"
          name="preferences.quietHours.end"
          type="time"
          optional
          defaultValue={quietHours?.end}
        />
      </div>
      <TextField
        label="Paused until"
        name="preferences.pausedUntil"
        type="datetime-local"
        optional
        defaultValue={paused && toLocalInput(paused)}
        hint={`In your own zone, ${BROWSER_ZONE}.`}
      />
      <TextField
        label="Categories turned off"
        name="preferences.categories"
        optional
        hint="Separated by commas."
        defaultValue={off.join(", ")}
      />
    </Edit>
  );
  return (
    <Card title="Preferences" actions={edit}>
      <PreferencesInForce userId={user.id} />
    </Card>
  );
}
