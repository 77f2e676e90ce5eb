import type { App } from "../../apps/app.ts";
import { type Amounts, remaining } from "../../apps/usage.ts";
import type { Message } from "../../content/message.ts";
import type { Statement } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import type { Delivery } from "../store/deliveries.ts";
import { enforce, firstVerdict, loadPolicies, type Policies, type Policy, type Verdict } from "../store/policy.ts";
import type { NotificationRow } from "../store/schema.ts";
import type { SourcePage, Target } from "../store/source.ts";
import type { Candidate, PushCandidate } from "./policies.ts";

/** What the policies know of a notification before its next page. */
export interface Planning {
  notification: Pick<
    NotificationRow,
    "id" | "appId" | "occurrence" | "createdAt" | "canceledAt" | "sendCredit" | "entryCredit" | "entries"
  >;
  app: App;
  month: string;
  used: Amounts;
}

export interface PlannedEntries {
  stored: number;
  overLimit: number;
  /** Whether the target's entry did not fit the month's allowance. */
  isOverLimit(target: Target): boolean;
  writes: Statement[];
}

/** The targets that go into something else, in place of a push and an inbox entry of their own. */
export interface Collected {
  verdicts: Map<Target, Verdict>;
  writes: Statement[];
}

declare module "../../platform/core.ts" {
  interface Plugins {
    /** A verdict of these means neither push nor inbox entry. */
    audiencePolicies: Policies<Candidate, Planning>;
    /** Is given the targets that those have let through. */
    collect(core: Core, planning: Planning, page: SourcePage, targets: Target[]): Promise<Collected>;
    /** Removes the inbox entries that those of these targets replace. */
    replaceEntries(notification: Planning["notification"], page: SourcePage, targets: Target[]): Statement[];
    /** A verdict of these holds back the push alone. */
    pushPolicies: Policy<PushCandidate>[];
    /** The inbox entries for these of a page's targets, as far as `room` allows. */
    planEntries(
      core: Core,
      notification: Planning["notification"],
      page: SourcePage,
      targets: Target[],
      room: number,
    ): Promise<PlannedEntries>;
  }
}

export interface Decisions {
  /** One for each target that is a device. */
  deliveries: Delivery[];
  entries: PlannedEntries;
  /** To follow those of `entries`. */
  writes: Statement[];
  /** Those who get a push or an entry, or are collected. The others' events stay unclaimed, so that they can be sent to them again. */
  notified: Target[];
}

function newDelivery({ target, message }: Candidate, subscriptionId: number, now: number): Delivery {
  return {
    subscriptionId,
    userId: target.userId,
    message: target.message,
    outcome: "pending",
    code: "queued",
    attempts: 0,
    failures: 0,
    notBefore: now,
    expiresAt: target.startAt + message.ttl * 1000,
    httpStatus: null,
    detail: null,
    ticket: null,
  };
}

/** Runs the policies on a page: who is left out, whose entry fits, and whose push goes on to be sent. */
export async function decide(core: Core, planning: Planning, page: SourcePage): Promise<Decisions> {
  const { notification, app } = planning;
  const { audiencePolicies, pushPolicies, planEntries } = core.plugins;
  const candidates = page.targets.map((target) => ({
    app,
    notification,
    target,
    message: page.messages[target.message] as Message,
  }));
  const policies = await loadPolicies(core, audiencePolicies, planning, candidates);
  const exclusions = candidates.map((candidate) => firstVerdict(policies, candidate));

  const left = remaining(app.limits, planning.used);
  const wanted = page.targets.filter((_, index) => !exclusions[index]);
  const collected = await core.plugins.collect(core, planning, page, wanted);
  const included = wanted.filter((target) => !collected.verdicts.has(target));
  const entries = await planEntries(core, notification, page, included, notification.entryCredit + left.inboxEntries);

  const now = core.now();
  const writes = [...collected.writes, ...core.plugins.replaceEntries(notification, page, included)];
  const decisions: Decisions = { deliveries: [], entries, writes, notified: [] };
  let sendsLeft = notification.sendCredit + left.sends;
  for (const [index, candidate] of candidates.entries()) {
    const { target, message } = candidate;
    let pushed = false;
    if (target.subscriptionId !== null) {
      const delivery = newDelivery(candidate, target.subscriptionId, now);
      const entryOverLimit = entries.overLimit > 0 && entries.isOverLimit(target);
      const verdict =
        exclusions[index] ??
        collected.verdicts.get(target) ??
        firstVerdict(pushPolicies, { ...candidate, entryOverLimit, sendsLeft, now });
      if (verdict) enforce(delivery, verdict);
      pushed = delivery.outcome === "pending";
      if (pushed) sendsLeft--;
      decisions.deliveries.push(delivery);
    }
    if (pushed || collected.verdicts.has(target) || (message.inbox && !exclusions[index]))
      decisions.notified.push(target);
  }
  return decisions;
}
