import { html } from "hono/html";
import { built, type Html, layout, startLink } from "./layout.ts";
import type { Examples } from "./manual-format.ts";
import type { Visit } from "./sources.ts";

export const PITCH =
  "Send to browsers and Expo apps with one request, at the right hour for each person, and see what became of every push.";

const TOUR = [
  {
    picture: "compose",
    title: "Write it once, for everyone",
    text: "Preview a push as you type, count who it will reach, and send it now or at nine in each person's own time zone.",
    link: ["templates", "Templates and personal text"],
    alt: "The Compose page, with a push's title and body beside its preview",
  },
  {
    picture: "journey",
    title: "Pushes that send themselves",
    text: "A journey starts from an event, then waits, sends and branches. A purchase ends it, so nobody is reminded of a cart they have paid for.",
    link: ["journeys", "How journeys work"],
    alt: "An abandoned cart journey, drawn as a flow of waits and sends",
  },
  {
    picture: "notification",
    title: "Know why it did not arrive",
    text: "Each device ends in one recorded outcome, with its reason: sent, held for quiet hours, unsubscribed, or refused by the push service.",
    link: ["delivery", "What delivery promises"],
    alt: "One notification's page, with how many were sent, clicked and failed",
  },
];

const FEATURES = [
  ["reminders", "Reminders", "Daily, weekly or by rule, in each person's local time."],
  ["inbox", "An inbox", "A bell for your site, with read state and live updates."],
  ["segments", "Segments", "Choose people by their attributes and what they have done."],
  ["experiments", "A/B tests", "Try variants, send the winner, and measure against a holdout."],
  ["restraint", "Fewer pushes", "Frequency caps, digests, and sends that replace older ones."],
  ["feeds", "Feeds", "Push each new post of a blog, with no code."],
  ["webhooks", "Webhooks", "Signed events for your own server."],
  ["mcp", "Tools for agents", "An MCP server, beside the typed SDK and the CLI."],
  ["migrating", "Import and export", "Bring subscribers from OneSignal or your own server, and take them away again."],
];

/** `npm run screenshots` makes the pictures. */
function screenshot(name: string, alt: string, loading: "eager" | "lazy"): Html {
  return html`<picture>
    <source srcset="/site/pictures/${name}-dark.webp" media="(prefers-color-scheme: dark)">
    <img src="/site/pictures/${name}-light.webp" alt="${alt}" width="1280" height="800" loading="${loading}">
  </picture>`;
}

export function landingPage(visit: Visit, examples: Examples): Html {
  const step = (title: string, text: string, example: string): Html =>
    html`<li><div><h3>${title}</h3><p>${text}</p></div>${built(example, visit)}</li>`;
  const content = html`<main id="main" class="landing">
    <section class="hero">
      <h1>Web Push that accounts for every message</h1>
      <p>${PITCH}</p>
      <div class="row">${startLink(visit)} <a class="button" href="/docs/browser">Read the docs</a></div>
      <figure>
        ${screenshot("overview", "The dashboard's overview, with a month of sends, clicks and subscribers", "eager")}
        <figcaption>The dashboard, with sample data.</figcaption>
      </figure>
    </section>
    <section>
      <h2>From a script tag to a first push</h2>
      <ol class="steps">
        ${step("Let visitors subscribe", "One script, one element, and a service worker of one line.", examples.snippet)}
        ${step("Send", "Name a user by your own id, and the push goes to each of their devices.", examples.send)}
        ${step("Or let it recur", "A reminder follows its user's time zone, through summer time too.", examples.reminder)}
      </ol>
    </section>
    ${TOUR.map(
      ({ picture, title, text, link: [slug, label], alt }) => html`<section class="tour">
        <h2>${title}</h2>
        <p>${text} <a href="/docs/${slug}">${label}</a></p>
        ${screenshot(picture, alt, "lazy")}
      </section>`,
    )}
    <section>
      <h2>The rest of the job</h2>
      <ul class="tiles">
        ${FEATURES.map(([slug, title, text]) => html`<li><a href="/docs/${slug}">${title}</a><p>${text}</p></li>`)}
      </ul>
    </section>
    <section class="hero">
      <h2>Send your first push</h2>
      <div class="row">${startLink(visit)} <a class="button" href="/pricing">See the plans</a></div>
    </section>
  </main>`;
  return layout(visit, { title: "Web Push, reminders and an inbox", description: PITCH }, content);
}
