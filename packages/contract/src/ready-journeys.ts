import type { JourneyDefinition } from "./journeys.ts";

const [HOUR, DAY] = [3600, 86_400];

export interface ReadyJourney {
  name: string;
  /** What it does, and which events it needs. */
  about: string;
  definition: JourneyDefinition;
}

export const WELCOME = { title: "Thanks for subscribing", body: "We will let you know when there is something new." };

/** To start from, by label. */
export const READY_JOURNEYS: Record<string, ReadyJourney> = {
  welcome: {
    name: "Welcome",
    about: "Greets each new subscriber at once. It needs no code.",
    definition: { trigger: { subscribed: true }, reentry: "afterExit", steps: [{ send: WELCOME }] },
  },
  "abandoned-cart": {
    name: "Abandoned cart",
    about:
      "Reminds them an hour after their last cart_updated event, and again a day after it, unless a purchase comes.",
    definition: {
      trigger: { event: "cart_updated" },
      exitOn: ["purchase"],
      reentry: "restart",
      steps: [
        { wait: HOUR },
        {
          send: { title: "You left something in your cart", body: "It is still there when you want it.", url: "/cart" },
        },
        { wait: 23 * HOUR },
        { send: { title: "Still thinking it over?", body: "Your cart is waiting.", url: "/cart" } },
      ],
    },
  },
  "win-back": {
    name: "Win-back after 30 days",
    about:
      "Writes 30 days after a purchase event, unless they have bought again, or visited in the last week. It counts purchases from now on.",
    definition: {
      trigger: { event: "purchase" },
      reentry: "restart",
      steps: [
        { wait: 30 * DAY },
        {
          if: { field: "lastSeenAt", op: "within", value: 7 * DAY },
          then: [],
          else: [{ send: { title: "It has been a while", body: "See what is new since your last order." } }],
        },
      ],
    },
  },
  "back-in-stock": {
    name: "Back in stock",
    about:
      "Raise stock_requested with a productId, name and url. Within 90 days, raise back_in_stock with that productId for each who asked.",
    definition: {
      trigger: { event: "stock_requested" },
      key: "productId",
      reentry: "restart",
      steps: [
        {
          waitFor: "back_in_stock",
          timeout: 90 * DAY,
          then: [
            {
              send: {
                title: '{{ event.data.name | default: "What you asked for" }} is back in stock',
                body: "Order it before it runs out again.",
                url: "{{ event.data.url }}",
              },
            },
          ],
        },
      ],
    },
  },
};
