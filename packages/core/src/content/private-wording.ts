import type { AppSettings } from "@shirase/contract/apps";
import type { Content } from "@shirase/contract/content";

const BUILT_IN: NonNullable<AppSettings["privateWording"]> = {
  title: "New notification",
  body: "Open the app to read it.",
  locales: {
    ja: { title: "新しいお知らせ", body: "アプリを開いて確認してください。" },
    ko: { title: "새 알림", body: "앱을 열어 확인하세요." },
  },
};

/** What stands in for a private message on the wire. It keeps where a click leads, and nothing that tells what it says. */
export function privateContent({ url, badge, tag, expo }: Content, { privateWording }: AppSettings): Content {
  return { ...(privateWording ?? BUILT_IN), url, badge, tag, expo };
}
