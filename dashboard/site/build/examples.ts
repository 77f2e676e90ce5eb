import { EXAMPLE_ORIGIN, type Examples } from "../manual-format.ts";

/** The landing page's code, with its language. A test runs the requests. */
export const EXAMPLES: Record<keyof Examples, [language: string, code: string]> = {
  snippet: [
    "html",
    `<script src="${EXAMPLE_ORIGIN}/shirase.js" data-key="pk_…" defer></script>
<shirase-subscribe></shirase-subscribe>

<!-- In /shirase-sw.js: importScripts("${EXAMPLE_ORIGIN}/shirase-sw.js"); -->`,
  ],
  send: [
    "sh",
    `curl ${EXAMPLE_ORIGIN}/api/v1/notify \\
  -H "Authorization: Bearer $SHIRASE_API_KEY" \\
  -d '{"title": "Shipped", "body": "Order 7 is on its way",
       "url": "/orders/7", "to": {"userIds": ["u42"]}}'`,
  ],
  reminder: [
    "sh",
    `curl -X PUT ${EXAMPLE_ORIGIN}/api/v1/users/u42/reminders/lunch \\
  -H "Authorization: Bearer $SHIRASE_API_KEY" \\
  -d '{"time": "12:30", "days": ["mon", "wed", "fri"],
       "payload": {"title": "Lunch", "body": "Log what you ate"}}'`,
  ],
};
