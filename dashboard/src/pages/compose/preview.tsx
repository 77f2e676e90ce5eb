import type { Content } from "@shirase/contract/content";
import { LIMITS } from "@shirase/contract/limits";
import type { WholeSend } from "@shirase/contract/notify";
import type { TemplatePreview } from "@shirase/contract/templates";
import { resolveContent } from "@shirase/contract/wire";
import { type ReactNode, useState } from "react";
import { useGet } from "../../api/queries.ts";
import { Bar } from "../../components/bars.tsx";
import { Choices, Select, SuggestField } from "../../components/fields.tsx";
import { languageName } from "../../components/language-field.tsx";
import { Card } from "../../components/page.tsx";
import { Notice } from "../../components/states.tsx";
import { useSettled } from "../../components/use-settled.ts";
import { useApp } from "../../current-app.ts";
import { plural } from "../../format.ts";
import { isLiquid, pushBytes, renderable } from "./draft.ts";
import { EntryMock, PLATFORMS, type Platform, PushMock } from "./push-mock.tsx";
import { useRendered } from "./use-rendered.ts";
import { parseVars, VarsField } from "./vars-field.tsx";

const UNWORDED_PRIVATE = { title: "New notification", body: "Open the app to read it." };

function BytesLeft({ bytes, pushed }: { bytes: number; pushed: boolean }): ReactNode {
  const room = pushed ? LIMITS.pushBytes : LIMITS.privateBytes;
  const left = room - bytes;
  const tone = left < 0 ? "bad" : pushed && bytes > LIMITS.androidFirefoxPushBytes ? "warn" : "info";
  return (
    <>
      <Bar label="Size" share={bytes / room} tone={tone}>
        {plural(Math.abs(left), "byte")} {left < 0 ? "too long" : "left"}
      </Bar>
      {tone === "warn" && <small>Firefox on Android may refuse a push of this size.</small>}
    </>
  );
}

function PersonField({ person, onChange }: { person: string; onChange: (person: string) => void }): ReactNode {
  const query = { search: useSettled(person.trim()), limit: 10 };
  const users = useGet(useApp().api, "/users", { query, keepPrevious: true }).data?.data ?? [];
  return (
    <SuggestField
      label="Preview for"
      placeholder="A user id or a device id"
      hint={person ? undefined : "Now shown for someone with no attributes."}
      suggestions={Object.fromEntries(users.map(({ id }) => [id, ""]))}
      value={person}
      onChange={(event) => onChange(event.target.value)}
    />
  );
}

function withRendering(draft: Content, { title, body, url, icon, image, actions }: TemplatePreview): Content {
  return { ...draft, title, body, url: url ?? undefined, icon, image, actions, locales: undefined };
}

/** With `tryVars` it has a field for the variables that a send would bring. */
export function Preview({ draft, tryVars }: { draft: WholeSend; tryVars?: boolean }): ReactNode {
  const { siteUrl, privateWording, defaultIcon, defaultBadge } = useApp().app;
  const [platform, setPlatform] = useState<Platform>("chrome");
  const [locale, setLocale] = useState("");
  const [typed, setTyped] = useState<string>();
  const [vars, setVars] = useState("");
  const person = typed ?? draft.to?.userIds?.[0] ?? "";
  const { rendered, fault } = useRendered(draft, { person: person.trim(), locale, vars: parseVars(vars.trim()) });

  const own = renderable(rendered ? withRendering(draft, rendered) : draft, siteUrl);
  const pushed = draft.push !== false;
  const hidden = pushed && draft.private;
  const content: Content = hidden ? (privateWording ?? UNWORDED_PRIVATE) : own;
  const dressed = {
    ...content,
    icon: content.icon ?? defaultIcon ?? undefined,
    badge: content.badge ?? defaultBadge ?? undefined,
  };
  // The server leaves the defaults out of a push that has no room for them.
  const sent = pushed && pushBytes(dressed, siteUrl).bytes <= LIMITS.pushBytes ? dressed : content;
  const { bytes } = pushBytes(sent, siteUrl);
  const shown = resolveContent(sent, { notificationId: "", siteUrl, locale });
  const placeholders = { title: shown.title || "Your title", body: shown.body || "Your message appears here." };
  const worded = rendered ? shown : { ...shown, ...placeholders };

  const languages = Object.keys((hidden ? content : draft).locales ?? {}).map((tag) => [tag, languageName(tag)]);
  const picker = languages.length > 0 && (
    <Select
      aria-label="Language of the preview"
      options={{ "": rendered && person ? "Their language" : "Default text", ...Object.fromEntries(languages) }}
      value={locale}
      onChange={(event) => setLocale(event.target.value)}
    />
  );
  return (
    <Card title="Preview" actions={picker}>
      {pushed && (
        <Choices
          label="Shown in"
          name="platform"
          options={PLATFORMS}
          chosen={[platform]}
          onChoose={(chosen) => setPlatform(chosen as Platform)}
        />
      )}
      {rendered?.skipped ? (
        <Notice tone="warn">Nothing would be sent. {rendered.skipped}.</Notice>
      ) : pushed ? (
        <PushMock platform={platform} shown={worded} host={new URL(siteUrl).host} />
      ) : (
        <EntryMock shown={worded} />
      )}
      {rendered?.url && <small className="carried">Opens {rendered.url}</small>}
      {fault && <Notice tone="warn">{fault}</Notice>}
      {rendered?.warnings && (
        <Notice tone="warn">
          {rendered.warnings.map((warning) => (
            <p key={warning}>{warning}</p>
          ))}
        </Notice>
      )}
      {isLiquid(draft) && <PersonField person={person} onChange={setTyped} />}
      {tryVars && (
        <VarsField
          label="Try with variables"
          hint="As a send would give them. They are not saved."
          onChange={(event) => setVars(event.target.value)}
        />
      )}
      <BytesLeft bytes={bytes} pushed={pushed} />
      {pushed && sent !== dressed && bytes <= LIMITS.pushBytes && (
        <small>The default icon and badge no longer fit, and may be left out.</small>
      )}
    </Card>
  );
}
