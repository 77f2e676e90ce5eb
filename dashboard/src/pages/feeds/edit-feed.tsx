import type { Feed, FeedInput } from "@shirase/contract/feeds";
import { LIMITS } from "@shirase/contract/limits";
import { type ReactNode, useCallback, useState } from "react";
import { fieldFault } from "../../api/client.ts";
import type { Variant } from "../../components/button.tsx";
import { DialogButton } from "../../components/dialog.tsx";
import { TextField } from "../../components/fields.tsx";
import type { Fields, Values } from "../../components/form.tsx";
import { useApp } from "../../current-app.ts";
import { AudienceFields, countKnown, readTo } from "../compose/audience-fields.tsx";
import { CategoryField } from "../compose/wording-fields.tsx";
import { LatestPost } from "./latest-post.tsx";

function readPayload(fields: Fields): FeedInput["payload"] & object {
  return {
    title: fields.optional("payload.title"),
    body: fields.optional("payload.body"),
    category: fields.optional("category"),
  };
}

/** The site's name, with a number if another feed has that. */
function freeLabel(feedUrl: string, others: Feed[]): string {
  const host = new URL(feedUrl).hostname.replace(/^www\./, "").slice(0, 100);
  let label = host;
  for (let number = 2; others.some((other) => other.label === label); number++) label = `${host}-${number}`;
  return label;
}

function describeSaved({ enabled, error }: Feed): string {
  if (!enabled) return "Saved. It is still paused";
  return error ? "Saved, but the feed could not be read" : "Saved. Each new post will be pushed";
}

export function EditFeed({ feed, opener }: { feed?: Feed; opener: Variant }): ReactNode {
  const { app, api } = useApp();
  const [draft, setDraft] = useState<Pick<FeedInput, "url" | "payload">>();
  const onValues = useCallback(
    (values: Values) => setDraft({ url: values.text("url"), payload: readPayload(values) }),
    [],
  );
  const readSettings = (fields: Fields): Omit<FeedInput, "payload"> => ({
    url: fields.text("url"),
    to: readTo(fields, feed?.to),
    maxPerDay: fields.text("maxPerDay") ? Number(fields.text("maxPerDay")) : undefined,
  });

  const create = async (values: Values): Promise<Feed> => {
    const body = { ...readSettings(values), payload: readPayload(values) };
    const { feedUrl } = await api.post("/feeds/preview", { body: { url: body.url } });
    const { data } = await api.get("/feeds");
    // After a lost response it is there already, and a second one would push each post twice.
    const same = data.find(
      (other) => other.feedUrl === feedUrl && JSON.stringify(other.to) === JSON.stringify(body.to),
    );
    if (!same) return api.put("/feeds/:label", { params: { label: freeLabel(feedUrl, data) }, body });
    throw fieldFault("url", `this feed is here already, as ${same.label}`);
  };

  const save = async (values: Values): Promise<Feed> => {
    const added = readSettings(values).to?.userIds?.filter((id) => !feed?.to?.userIds?.includes(id));
    if (added?.length) await countKnown(api, { to: { userIds: added } });
    if (!feed) return create(values);
    const params = { label: feed.label };
    // A save replaces the whole feed, so the person's changes are laid over what the server holds now.
    const { url, to, maxPerDay, payload } = await api.get("/feeds/:label", { params });
    const settings = { url, to, maxPerDay, ...values.changes(readSettings) };
    const body = { ...settings, payload: { ...payload, ...values.changes(readPayload) } };
    return api.put("/feeds/:label", { params, body });
  };

  return (
    <DialogButton
      label={feed ? "Change" : "Add a feed"}
      opener={opener}
      title={feed ? `Change ${feed.label}` : "Push each new post"}
      submit="Save"
      editing={Boolean(feed)}
      onSubmit={save}
      done={describeSaved}
      onValues={onValues}
    >
      <TextField
        label="Site or feed address"
        name="url"
        inputMode="url"
        defaultValue={feed?.url}
        placeholder={app.siteUrl}
        hint="Posts that are there now are not sent."
      />
      {draft && <LatestPost url={draft.url} payload={{ ...feed?.payload, ...draft.payload }} />}
      <AudienceFields initial={feed?.to} />
      <details>
        <summary>More options</summary>
        <div className="stack">
          <TextField
            label="Title"
            name="payload.title"
            optional
            placeholder="{{ item.title }}"
            defaultValue={feed?.payload?.title}
          />
          <TextField
            label="Message"
            name="payload.body"
            optional
            placeholder="{{ item.summary }}"
            hint="Both can use item.title, item.summary, item.author and item.categories."
            defaultValue={feed?.payload?.body}
          />
          <CategoryField initial={feed?.payload?.category} />
          <TextField
            label="Most posts in a day"
            name="maxPerDay"
            type="number"
            defaultValue={feed?.maxPerDay ?? LIMITS.defaultPostsPerDay}
          />
        </div>
      </details>
    </DialogButton>
  );
}
