import { createHash } from "node:crypto";
import type { PushService } from "@shirase/contract/subscriptions";
import type { VirtualDevice } from "../push-service/virtual-device.ts";
import type { Stack } from "../stack.ts";
import { PLACES, POSTS, REMINDERS, SAMPLE_TAG, SERVICE_SHARES, TOPICS } from "./story.ts";

const DAY = 86_400_000;

/** From 0 to 1, and the same for the same words, so that every sample is alike. */
export function chance(...words: (string | number)[]): number {
  return createHash("sha256").update(words.join(" ")).digest().readUInt32BE() / 2 ** 32;
}

/** When a day's post goes out. The last day is today. */
export function timeOfDay(day: number): number {
  return Date.now() - (POSTS.length - 1 - day) * DAY;
}

export interface Visitor {
  device: VirtualDevice;
  endpoint: string;
  service: PushService;
  /** The day on which it subscribes. */
  day: number;
  /** As the imports take them. */
  subscription: object;
  user?: { id: string };
}

function serviceOf(index: number): PushService {
  let left = chance("service", index);
  for (const [service, share] of SERVICE_SHARES) {
    left -= share;
    if (left < 0) return service;
  }
  return "fcm";
}

export function makeVisitors(stack: Stack, count: number): Visitor[] {
  // Half are there from the start, and the others come at a pace that rises.
  const days = Array.from({ length: count }, (_, index) =>
    index < count / 2 ? 0 : Math.floor(chance("day", index) ** 0.7 * POSTS.length),
  ).sort((a, b) => a - b);

  return days.map((day, index) => {
    const device = stack.push.addDevice(stack.vapidPublicKey, `sample-${index}`);
    const { country, ...place } = PLACES[Math.floor(chance("place", index) * PLACES.length)] ?? {};
    const createdAt = new Date(timeOfDay(day) - (1 - index / count) * (day === 0 ? 60 * DAY : DAY / 2)).toISOString();
    const topics = Object.entries(TOPICS).flatMap(([topic, share]) => (chance(topic, index) < share ? topic : []));
    const userId = index % 5 < 2 ? `sample-${String(index + 1).padStart(4, "0")}` : undefined;
    const user = userId && {
      id: userId,
      ...place,
      createdAt,
      tags: index % 5 === 0 ? ["member"] : [],
      attributes: {
        plan: index % 5 === 0 ? "box" : "free",
        householdSize: 1 + (index % 4),
        vegetarian: index % 3 === 0,
      },
      preferences: {
        categories: index % 15 === 0 ? { deals: false, news: false } : undefined,
        quietHours: index % 10 === 0 ? { start: "22:00", end: "07:00" } : undefined,
      },
      reminders: index % 20 === 0 ? REMINDERS : undefined,
    };
    const lastSeenAt = new Date(
      timeOfDay(POSTS.length - 1 - chance("seen", index) * (POSTS.length - 1 - day)),
    ).toISOString();
    const known = { country, lastSeenAt, attributes: { units: country === "US" ? "cups" : "grams" } };
    const subscription = { ...device.subscription, ...place, ...known, topics, tags: [SAMPLE_TAG], userId, createdAt };
    return { device, endpoint: device.endpoint, service: serviceOf(index), day, subscription, user: user || undefined };
  });
}
