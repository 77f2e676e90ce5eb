import type { App, AppInput } from "@shirase/contract/apps";
import type { ReactNode } from "react";
import { TextField } from "../../components/fields.tsx";
import type { Fields } from "../../components/form.tsx";

export function AppFields({ app }: { app?: App }): ReactNode {
  return (
    <>
      <TextField label="App name" name="name" defaultValue={app?.name} />
      <TextField
        label="Site URL"
        name="siteUrl"
        inputMode="url"
        placeholder="https://example.com"
        defaultValue={app?.siteUrl}
        hint="Where a click on a notification leads, unless it has a link of its own."
      />
    </>
  );
}

/** People type `example.com`, and mean https. */
export function withScheme(typed: string): string {
  const scheme = /^(localhost|127\.0\.0\.1)(:|\/|$)/.test(typed) ? "http" : "https";
  const isBareHost = /^(\*\.)?[\p{L}\p{N}.-]+(:\d+)?(\/|$)/u.test(typed) && (scheme === "http" || typed.includes("."));
  return isBareHost ? `${scheme}://${typed}` : typed;
}

export function readAppFields(values: Fields): AppInput {
  return { name: values.text("name"), siteUrl: withScheme(values.text("siteUrl")) };
}
