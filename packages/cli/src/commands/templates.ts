import type { TemplateInput, TemplatePreview } from "@shirase/sdk";
import type { Command } from "commander";
import { connect } from "../client.ts";
import { command, group } from "../command.ts";
import { EXIT } from "../exit.ts";
import { json, once } from "../flags.ts";
import { type ListFlags, showList, withPaging } from "../listing.ts";
import { aligned, clipped, note, show, time } from "../output.ts";

type Flags = { json?: boolean };
type Payload = TemplateInput["payload"];
type SetFlags = Flags & Partial<Pick<Payload, "title" | "body" | "url" | "vars">> & { payload?: Payload };
type PreviewFlags = Flags & Pick<Payload, "vars"> & { user?: string; device?: string; locale?: string };

function describePreview({ title, body, url, actions = [] }: TemplatePreview): string[] {
  return aligned([
    ["Title", title],
    ["Body", body],
    ...(url ? [["Link", url]] : []),
    ...actions.map((button) => ["Button", `${button.title} (${button.url})`]),
  ]);
}

export function templatesCommand(): Command {
  const list = withPaging(command("list", "List templates", ["templates"])).action(async (flags: ListFlags) => {
    const { templates } = connect();
    await showList(flags, "templates", (paging) => templates.list(paging), {
      label: (row) => row.label,
      changed: (row) => time(row.updatedAt),
      title: (row) => clipped(row.payload.title),
    });
  });

  const get = command("get <label>", "Show one", ["templates get shipped"]).action(
    async (label: string, flags: Flags) => {
      show(flags, await connect().templates.get(label), ({ payload }) => JSON.stringify(payload, null, 2).split("\n"));
    },
  );

  const set = command("set <label>", "Make or replace a template", [
    `templates set shipped --title 'Order {{ vars.order }}' --body 'On its way, {{ user.name | default: "friend" }}'`,
  ])
    .option("--title <liquid>", "required, here or in --payload", once)
    .option("--body <liquid>", "required, here or in --payload", once)
    .option("--url <liquid>", "what a click opens", once)
    .option("--vars <json>", "values for those that a send leaves out", json)
    .option("--payload <json>", "any of its fields, as `templates get` shows them; the flags above win", json)
    .action(async (label: string, flags: SetFlags) => {
      const { title, body, url, vars } = flags;
      const given = Object.entries({ title, body, url, vars }).filter(([, value]) => value !== undefined);
      const payload = { ...flags.payload, ...Object.fromEntries(given) } as Payload;
      show(flags, await connect().templates.put(label, { payload }), () => [`Saved ${label}.`]);
    });

  const preview = command("preview <label>", "Render one for a person, and send nothing", [
    `templates preview shipped --user u_42 --vars '{"order": 7}'`,
  ])
    .option("--user <id>", "whose attributes and language to use", once)
    .option("--device <id>", "such as sub_7 (default: the user's newest)", once)
    .option("--locale <tag>", "in place of their language", once)
    .option("--vars <json>", "as a send would give them", json)
    .action(async (template: string, flags: PreviewFlags) => {
      const { user: userId, device: subscriptionId, locale, vars } = flags;
      const rendered = await connect().templates.preview({
        payload: { template },
        vars,
        userId,
        subscriptionId,
        locale,
      });
      show(flags, rendered, describePreview);
      note(...(rendered.warnings ?? []).map((warning) => `warning: ${warning}`));
      if (!rendered.skipped) return;
      note(`Nothing would be sent. ${rendered.skipped}.`);
      process.exitCode = EXIT.badOutcome;
    });

  const remove = command("delete <label>", "Delete a template", ["templates delete shipped"]).action(
    async (label: string, flags: Flags) => {
      const { templates } = connect();
      // The API deletes what is not there without complaint, which would hide a mistyped label.
      await templates.get(label);
      await templates.delete(label);
      show(flags, { label, deleted: true }, () => [`Deleted ${label}.`]);
    },
  );

  return group("templates", "List, set, preview and delete templates", [list, get, set, preview, remove]);
}
