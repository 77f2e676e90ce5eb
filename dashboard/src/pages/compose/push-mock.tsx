import { Bell, Globe } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useSettled } from "../../components/use-settled.ts";

export const PLATFORMS = { chrome: "Chrome", android: "Android", safari: "Safari" };
export type Platform = keyof typeof PLATFORMS;

/** Chrome's `Notification.maxActions`. */
const CHROME_BUTTONS = 2;

export interface Shown {
  title: string;
  body: string;
  dir?: string;
  icon?: string;
  badge?: string;
  image?: string;
  actions?: { action: string; title: string }[];
}

export function Picture({ url, fallback }: { url?: string; fallback?: ReactNode }): ReactNode {
  const src = useSettled(url ?? "");
  const [broken, setBroken] = useState("");
  return src && src !== broken ? <img src={src} alt="" onError={() => setBroken(src)} /> : fallback;
}

/** What the platform leaves out of this notification. */
function omissions(platform: Platform, { icon, image, actions = [] }: Shown): string[] {
  const notes =
    platform === "safari"
      ? [
          icon && "Safari shows the site's own icon.",
          image && "Safari shows no image.",
          actions.length > 0 && "Safari shows no buttons.",
        ]
      : [
          platform === "chrome" && image && "Chrome on macOS shows no image.",
          actions.length > CHROME_BUTTONS && "Only the first two buttons are shown.",
        ];
  return notes.filter((note): note is string => Boolean(note));
}

export function EntryMock({ shown: { title, body, actions = [] } }: { shown: Shown }): ReactNode {
  return (
    <>
      <figure className="inset inbox-entry" aria-label="The inbox entry">
        <strong dir="auto">{title}</strong>
        <p dir="auto">{body}</p>
        {actions.length > 0 && (
          <footer className="row">
            {actions.map((button) => (
              <span key={button.action} className="entry-button" dir="auto">
                {button.title || "Button"}
              </span>
            ))}
          </footer>
        )}
      </figure>
      <small>Nothing is pushed. Users find this in their inbox.</small>
    </>
  );
}

export function PushMock({ platform, shown, host }: { platform: Platform; shown: Shown; host: string }): ReactNode {
  const rich = platform !== "safari";
  const buttons = rich ? (shown.actions ?? []).slice(0, CHROME_BUTTONS) : [];
  const notes = omissions(platform, shown);
  return (
    <>
      <div className="screen">
        <figure className={`push ${platform}`} aria-label={`The notification as ${PLATFORMS[platform]} shows it`}>
          {platform === "android" && (
            <small className="origin">
              <Picture url={shown.badge} fallback={<Bell />} /> Chrome • {host} • now
            </small>
          )}
          <span className="icon">{rich ? <Picture url={shown.icon} fallback={<Bell />} /> : <Globe />}</span>
          <div>
            <strong dir={shown.dir ?? "auto"}>{shown.title}</strong>
            {platform === "safari" && <small className="origin">from {host}</small>}
            <p dir={shown.dir ?? "auto"}>{shown.body}</p>
            {platform === "chrome" && <small>{host}</small>}
          </div>
          {rich && <Picture url={shown.image} />}
          {buttons.length > 0 && (
            <footer>
              {buttons.map(({ action, title }) => (
                <span key={action} dir="auto">
                  {title || "Button"}
                </span>
              ))}
            </footer>
          )}
        </figure>
      </div>
      {notes.length > 0 && <small>{notes.join(" ")}</small>}
    </>
  );
}
