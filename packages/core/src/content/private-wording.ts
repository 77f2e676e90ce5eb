import type { AppSettings } from "@shirase/contract/apps";
import type { Content } from "@shirase/contract/content";
import { translate } from "@shirase/contract/wire";

const BUILT_IN: NonNullable<AppSettings["privateWording"]> = {
  title: "New notification",
  body: "Open the app to read it.",
  locales: {
    ja: { title: "新しいお知らせ", body: "アプリを開いて確認してください。" },
    ko: { title: "새 알림", body: "앱을 열어 확인하세요." },
  },
};

/**
 * What stands in for a private message on the wire, for a reader of `locale`. It keeps where a click leads and how it
 * alerts, and nothing that tells what it says.
 */
export function privateContent(content: Content, { privateWording }: AppSettings, locale: string | null): Content {
  const { url, badge, tag, expo, renotify, requireInteraction, silent, timestamp, appBadge } = translate(
    content,
    locale,
  );
  return {
    ...(privateWording ?? BUILT_IN),
    url,
    badge,
    tag,
    expo,
    renotify,
    requireInteraction,
    silent,
    timestamp,
    appBadge,
  };
}
