import { LIMITS } from "@shirase/contract/limits";
import { LOCAL_TIME_PASSED } from "@shirase/contract/reasons";
import type { App } from "../../apps/app.ts";
import type { Message } from "../../content/message.ts";
import { type Policy, skip } from "../store/policy.ts";
import type { NotificationRow } from "../store/schema.ts";
import type { Target } from "../store/source.ts";

/** Someone whom a page has come to, and what is meant for them. */
export interface Candidate {
  app: Pick<App, "deletedAt" | "suspendedAt">;
  notification: Pick<NotificationRow, "canceledAt" | "occurrence" | "createdAt">;
  target: Target;
  message: Message;
}

/** What is known once the page's inbox entries are settled. */
export interface PushCandidate extends Candidate {
  entryOverLimit: boolean;
  /** What is left of the team's sends, after the page's earlier pushes. */
  sendsLeft: number;
  now: number;
}

export const skippedBySource: Policy<Candidate> = ({ target }) => target.skip && skip(target.skip);

/** Whether the time had long passed in the target's zone when the request came. */
export function timeHadPassed({ createdAt }: Pick<NotificationRow, "createdAt">, { startAt }: Target): boolean {
  return startAt < createdAt - LIMITS.scheduleBehind * 1000;
}

/** For what recurs, the grace decides. */
export const localTimePassed: Policy<Candidate> = ({ notification, target }) =>
  notification.occurrence === null && timeHadPassed(notification, target)
    ? { action: "miss", code: "expired", detail: LOCAL_TIME_PASSED }
    : undefined;

/** A private push only says to open the inbox, so it is no use without its entry. */
export const monthlyLimit: Policy<PushCandidate> = ({ message, entryOverLimit, sendsLeft }) =>
  sendsLeft < 1 || (message.private && entryOverLimit) ? skip("monthly_limit") : undefined;

/** It comes last, since a push that waits is charged like any other. */
export const laterTurn: Policy<Pick<PushCandidate, "target" | "now">> = ({ target: { waits, startAt }, now }) =>
  waits && startAt > now ? { action: "wait", until: startAt, code: waits } : undefined;
