import type { Plan } from "@shirase/contract/billing";
import { describeLimits, describePrice } from "@shirase/contract/plan-wording";
import { html } from "hono/html";
import { type Html, layout, startLink } from "./layout.ts";
import type { Visit } from "./sources.ts";

const DESCRIPTION = "Every plan has every feature. They differ only in their limits.";

/** Every new team starts on `free`. Any other plan with no price is the operator's to give. */
function priceOf({ label, price }: Plan): string {
  if (price) return describePrice(price);
  return label === "free" ? "No charge" : "On request";
}

function action(visit: Visit, { label, purchasable }: Plan): Html | "" {
  if (label === "free") return startLink(visit);
  const planPage = visit.signUpOpen && !visit.loggedIn ? "/signup?next=%2Fplan" : "/plan";
  if (purchasable) return html`<a class="button" href="${planPage}">Choose a plan</a>`;
  return visit.site.contactUrl ? html`<a class="button" href="${visit.site.contactUrl}">Get in touch</a>` : "";
}

function planList(visit: Visit, plans: Plan[] | undefined): Html {
  if (!plans) return html`<p role="alert">The plans could not be loaded. <a href="/pricing">Try again</a></p>`;
  if (plans.length === 0) return html`<p>This service has no public plans.</p>`;
  return html`<ul class="plans">
    ${plans.map(
      (plan) => html`<li>
        <h2>${plan.name}</h2>
        <strong>${priceOf(plan)}</strong>
        <ul>${describeLimits(plan.limits).map((limit) => html`<li>${limit}</li>`)}</ul>
        ${action(visit, plan)}
      </li>`,
    )}
  </ul>`;
}

export function pricingPage(visit: Visit, plans: Plan[] | undefined): Html {
  const content = html`<main id="main" class="landing">
    <section class="hero">
      <h1>Pricing</h1>
      <p>${DESCRIPTION}</p>
      ${planList(visit, plans)}
      <p><a href="/docs/api#plans">What counts toward a limit</a></p>
    </section>
  </main>`;
  return layout(visit, { title: "Pricing", description: DESCRIPTION }, content);
}
