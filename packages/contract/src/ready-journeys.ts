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
    about: "Writes to those whose last purchase event is 30 days old, unless they have visited in the last week.",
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
      "After their stock_requested event, waits up to 90 days for their back_in_stock event with the same productId.",
    definition: {
      trigger: { event: "stock_requested" },
      key: "productId",
      reentry: "afterExit",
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
