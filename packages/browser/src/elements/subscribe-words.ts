import type { Page } from "../page.ts";
import { closestLanguage, type Language, tagOf } from "./language.ts";

const en = {
  subscribe: "Turn on notifications",
  unsubscribe: "Turn off notifications",
  subscribed: "Notifications are on.",
  invitation: "Would you like notifications from this site? You can turn them off at any time.",
  notNow: "Not now",
  close: "Close",
  UNSUPPORTED: "This browser cannot receive notifications. Try another browser, outside a private window.",
  INSECURE_ORIGIN: "Notifications need a secure connection. Open this site with https://.",
  NEEDS_HOME_SCREEN:
    "To get notifications on an iPhone or iPad (iOS 16.4 or later), tap Share, choose “Add to Home Screen”, then open this site from its new icon.",
  BLOCKED:
    "Notifications are blocked for this site. To allow them, select the icon beside the address bar and change the Notifications setting. In Safari, look under Settings › Websites; on an iPhone or iPad, under Settings › Notifications.",
  DISMISSED: "Notifications are still off. Try again, and choose Allow when the browser asks.",
  PLAN_LIMIT_EXCEEDED: "This site cannot take new subscribers at the moment.",
  PUSH_SERVICE_ERROR:
    "The browser could not reach its push service. Check your connection and the browser’s privacy settings, then try again.",
  NETWORK_ERROR: "Could not connect. Check your connection and try again.",
  misconfigured: "Notifications are not set up correctly on this site. Its owner can find the cause in the console.",
  failed: "Something went wrong. Please try again.",
};

export const WORDS: Record<Language, typeof en> = {
  en,
  ja: {
    subscribe: "通知をオンにする",
    unsubscribe: "通知をオフにする",
    subscribed: "通知はオンです。",
    invitation: "このサイトからの通知を受け取りますか？いつでもオフにできます。",
    notNow: "あとで",
    close: "閉じる",
    UNSUPPORTED: "このブラウザでは通知を受け取れません。別のブラウザの通常のウィンドウでお試しください。",
    INSECURE_ORIGIN: "通知には安全な接続が必要です。https:// でこのサイトを開いてください。",
    NEEDS_HOME_SCREEN:
      "iPhone・iPad（iOS 16.4 以降）で通知を受け取るには、「共有」から「ホーム画面に追加」を選び、追加されたアイコンからこのサイトを開いてください。",
    BLOCKED:
      "このサイトの通知はブロックされています。アドレスバー横のアイコンから通知を許可してください。Safari では「設定 › Webサイト」、iPhone・iPad では「設定 › 通知」で変更できます。",
    DISMISSED: "通知はオフのままです。もう一度試し、ブラウザの確認で「許可」を選んでください。",
    PLAN_LIMIT_EXCEEDED: "このサイトは現在、通知の新規登録を受け付けていません。",
    PUSH_SERVICE_ERROR:
      "ブラウザがプッシュサービスに接続できませんでした。通信状況とプライバシー設定を確認して、もう一度お試しください。",
    NETWORK_ERROR: "接続できませんでした。通信状況を確認して、もう一度お試しください。",
    misconfigured: "このサイトの通知は正しく設定されていません。サイト管理者はコンソールで原因を確認できます。",
    failed: "問題が発生しました。もう一度お試しください。",
  },
  ko: {
    subscribe: "알림 켜기",
    unsubscribe: "알림 끄기",
    subscribed: "알림이 켜져 있습니다.",
    invitation: "이 사이트의 알림을 받으시겠어요? 언제든지 끌 수 있습니다.",
    notNow: "나중에",
    close: "닫기",
    UNSUPPORTED: "이 브라우저에서는 알림을 받을 수 없습니다. 다른 브라우저의 일반 창에서 시도해 주세요.",
    INSECURE_ORIGIN: "알림을 받으려면 보안 연결이 필요합니다. https:// 주소로 사이트를 열어 주세요.",
    NEEDS_HOME_SCREEN:
      "iPhone 또는 iPad(iOS 16.4 이상)에서 알림을 받으려면 공유 버튼을 누르고 ‘홈 화면에 추가’를 선택한 뒤, 추가된 아이콘으로 사이트를 열어 주세요.",
    BLOCKED:
      "이 사이트의 알림이 차단되어 있습니다. 주소창 옆 아이콘을 눌러 알림을 허용해 주세요. Safari에서는 ‘설정 › 웹사이트’, iPhone 또는 iPad에서는 ‘설정 › 알림’에서 변경할 수 있습니다.",
    DISMISSED: "알림이 아직 꺼져 있습니다. 다시 시도한 뒤 브라우저에서 ‘허용’을 선택해 주세요.",
    PLAN_LIMIT_EXCEEDED: "이 사이트는 현재 새 알림 구독을 받을 수 없습니다.",
    PUSH_SERVICE_ERROR:
      "브라우저가 푸시 서비스에 연결하지 못했습니다. 네트워크와 개인정보 보호 설정을 확인한 뒤 다시 시도해 주세요.",
    NETWORK_ERROR: "연결하지 못했습니다. 네트워크를 확인한 뒤 다시 시도해 주세요.",
    misconfigured:
      "이 사이트의 알림이 올바르게 설정되지 않았습니다. 사이트 관리자는 콘솔에서 원인을 확인할 수 있습니다.",
    failed: "문제가 발생했습니다. 다시 시도해 주세요.",
  },
};

/** Only the site's owner can mend these. */
const MISCONFIGURED = /^(WORKER_|INVALID_API_KEY|ORIGIN_NOT_ALLOWED|TEAM_SUSPENDED)/;

export function explainIn(words: typeof en & Record<string, string>, code: string): string {
  return words[code] ?? (MISCONFIGURED.test(code) ? words.misconfigured : words.failed);
}

export function explain(page: Page, code: string): string {
  return explainIn(WORDS[closestLanguage(tagOf(page))], code);
}
