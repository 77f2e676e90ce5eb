import type { ReactNode } from "react";
import { rootApi } from "../../api/client.ts";
import { useGet } from "../../api/queries.ts";
import { Checkbox, TextField } from "../../components/fields.tsx";
import { Form, type Values } from "../../components/form.tsx";
import { Card } from "../../components/page.tsx";
import { Loaded } from "../../components/states.tsx";

const LINKS = [
  ["logoUrl", "Logo's URL"],
  ["termsUrl", "Terms' URL"],
  ["privacyUrl", "Privacy policy's URL"],
  ["contactUrl", "Contact page's URL"],
] as const;

function save(values: Values): Promise<unknown> {
  return rootApi.patch("/operator/site", {
    body: values.changes(({ checked, optional }) => ({
      enabled: checked("enabled"),
      name: optional("name") ?? null,
      ...Object.fromEntries(LINKS.map(([name]) => [name, optional(name) ?? null])),
    })),
  });
}

export function OperatorSite(): ReactNode {
  return (
    <Card
      title="Public site"
      description="The name, logo and links also show in the dashboard. E-mails carry the name and links."
    >
      <Loaded query={useGet(rootApi, "/site")}>
        {(site) => (
          <Form submit="Save the site" variant="plain" editing done="The site is saved" onSubmit={save}>
            <Checkbox
              label="Show the landing page and pricing"
              name="enabled"
              defaultChecked={site.enabled}
              hint="Visitors who are logged out see it in place of the login."
            />
            <TextField label="Service's name" name="name" defaultValue={site.name} />
            <div className="columns">
              {LINKS.map(([name, label]) => (
                <TextField key={name} label={label} name={name} optional defaultValue={site[name] ?? ""} />
              ))}
            </div>
          </Form>
        )}
      </Loaded>
    </Card>
  );
}
