import type { Content } from "@shirase/contract/content";
import { LIMITS } from "@shirase/contract/limits";
import type { WholeSend } from "@shirase/contract/notify";
import { resolveContent } from "@shirase/contract/wire";
import { Bell } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Bar } from "../../components/bars.tsx";
import { Select } from "../../components/fields.tsx";
import { languageName } from "../../components/language-field.tsx";
import { Card } from "../../components/page.tsx";
import { useSettled } from "../../components/use-settled.ts";
import { useApp } from "../../current-app.ts";
import { plural } from "../../format.ts";
import { pushBytes, renderable } from "./draft.ts";

const UNWORDED_PRIVATE = { title: "New notification", body: "Open the app to read it." };

export function Picture({ url, fallback }: { url?: string; fallback?: ReactNode }): ReactNode {
  const src = useSettled(url ?? "");
  const [broken, setBroken] = useState("");
  return src && src !== broken ? <img src={src} alt="" onError={() => setBroken(src)} /> : fallback;
}

function BytesLeft({ bytes }: { bytes: number }): ReactNode {
  const left = LIMITS.pushBytes - bytes;
  const tone = left < 0 ? "bad" : bytes > LIMITS.androidFirefoxPushBytes ? "warn" : "info";
  return (
    <>
      <Bar label="Size" share={bytes / LIMITS.pushBytes} tone={tone}>
        {plural(Math.abs(left), "byte")} {left < 0 ? "too long" : "left"}
      </Bar>
      {tone === "warn" && <small>Firefox on Android may refuse a push of this size.</small>}
    </>
  );
}

export function Preview({ draft }: { draft: WholeSend }): ReactNode {
  const { siteUrl, privateWording, defaultIcon, defaultBadge } = useApp().app;
  const [locale, setLocale] = useState("");
  const content: Content = draft.private ? (privateWording ?? UNWORDED_PRIVATE) : renderable(draft, siteUrl);
  const dressed = { ...content, icon: content.icon ?? defaultIcon ?? undefined, badge: defaultBadge ?? undefined };
  // The server leaves the defaults out of a push that has no room for them.
  const sent = pushBytes(dressed, siteUrl).bytes <= LIMITS.pushBytes ? dressed : content;
  const { bytes } = pushBytes(sent, siteUrl);
  const shown = resolveContent(sent, { notificationId: "", siteUrl, locale });
  const languages = Object.keys(content.locales ?? {}).map((tag) => [tag, languageName(tag)]);
  const picker = languages.length > 0 && (
    <Select
      aria-label="Language of the preview"
      options={{ "": "Default text", ...Object.fromEntries(languages) }}
      value={locale}
      onChange={(event) => setLocale(event.target.value)}
    />
  );
  return (
    <Card title="Preview" actions={picker}>
      <div className="screen">
        <figure className="push" aria-label="The notification as a device shows it">
          <span className="icon">
            <Picture url={shown.icon} fallback={<Bell />} />
          </span>
          <div>
            <strong dir={shown.dir ?? "auto"}>{shown.title || "Your title"}</strong>
            <p dir={shown.dir ?? "auto"}>{shown.body || "Your message appears here."}</p>
            <small>{new URL(siteUrl).host}</small>
          </div>
          <Picture url={shown.image} />
        </figure>
      </div>
      <BytesLeft bytes={bytes} />
      {sent !== dressed && bytes <= LIMITS.pushBytes && (
        <small>The default icon and badge no longer fit, and may be left out.</small>
      )}
    </Card>
  );
}
