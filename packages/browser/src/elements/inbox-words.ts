import type { Language } from "./language.ts";

const en = {
  title: "Notifications",
  count: (unread: number): string => `${unread} unread`,
  unread: "Unread",
  readAll: "Mark all as read",
  archive: "Archive",
  archived: "Archived",
  undo: "Undo",
  more: "Show more",
  empty: "Nothing here yet.",
  loading: "Loading…",
  loggedOut: "Log in to see your notifications.",
  loadFailed: "Could not load.",
  saveFailed: "Could not save.",
  retry: "Try again",
};

export type InboxWords = typeof en;

export const WORDS: Record<Language, InboxWords> = {
  en,
  ja: {
    title: "お知らせ",
    count: (unread) => `未読${unread}件`,
    unread: "未読",
    readAll: "すべて既読にする",
    archive: "アーカイブ",
    archived: "アーカイブ済み",
    undo: "元に戻す",
    more: "もっと見る",
    empty: "お知らせはありません。",
    loading: "読み込み中…",
    loggedOut: "ログインしてください。",
    loadFailed: "読み込めませんでした。",
    saveFailed: "保存できませんでした。",
    retry: "再試行",
  },
  ko: {
    title: "알림",
    count: (unread) => `읽지 않음 ${unread}개`,
    unread: "읽지 않음",
    readAll: "모두 읽음으로 표시",
    archive: "보관",
    archived: "보관됨",
    undo: "실행 취소",
    more: "더 보기",
    empty: "알림이 없습니다.",
    loading: "불러오는 중…",
    loggedOut: "로그인해 주세요.",
    loadFailed: "불러오지 못했습니다.",
    saveFailed: "저장하지 못했습니다.",
    retry: "다시 시도",
  },
};
