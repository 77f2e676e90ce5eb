import { ShiraseError } from "./error.ts";

/** Why this browser cannot take pushes on this page, whatever the person chooses. */
export function environmentProblem(): ShiraseError | undefined {
  if (!isSecureContext) return new ShiraseError("INSECURE_ORIGIN", "Push needs https, or http on localhost.");
  if ("serviceWorker" in navigator && "PushManager" in window && "Notification" in window) return;
  // An iPad calls itself a Mac, but no Mac has a touch screen.
  const inIosTab = /iP(hone|ad)|Mac/.test(navigator.userAgent) && navigator.maxTouchPoints > 1;
  return inIosTab && !matchMedia("(display-mode: standalone)").matches
    ? new ShiraseError("NEEDS_HOME_SCREEN", "On iOS, add the site to the Home Screen and open it there.")
    : new ShiraseError("UNSUPPORTED", "This browser has no Web Push.");
}

export function checkNotBlocked(): void {
  if (Notification.permission === "denied") {
    throw new ShiraseError("BLOCKED", "Notifications are blocked. Allow them in the browser's site settings.");
  }
}

export function isPermitted(): boolean {
  return Notification.permission === "granted";
}

/** WebKitGTK, which has an inbox but no push, can call its language "C". That is no language tag, so the server would refuse it. */
export function browserLocale(): string {
  return navigator.language.length > 1 ? navigator.language : "en";
}
