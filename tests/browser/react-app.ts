import { createElement as h, StrictMode } from "react";
import { ShiraseProvider, useInbox, usePreferences, useSubscription } from "../../packages/browser/src/react.ts";

function Account() {
  const { status } = useSubscription();
  const { entries, unread, read } = useInbox({ unread: true, pollInterval: 3600 });
  const { preferences, save } = usePreferences();
  const news = preferences.categories?.news ?? true;
  const toggleNews = () => save({ preferences: { categories: { news: !news } } });
  return h(
    "div",
    null,
    h("p", null, `${status?.state ?? "starting"}, ${unread} unread`),
    entries.map(({ id, title }) => h("button", { key: id, type: "button", onClick: () => read(id) }, title)),
    h("button", { type: "button", onClick: toggleNews }, news ? "News on" : "News off"),
  );
}

/** A customer's page, as both its server and the browser render it. */
export function App({ url, apiKey, token }) {
  const userToken = () => {
    globalThis.tokensAsked = (globalThis.tokensAsked ?? 0) + 1;
    return token;
  };
  return h(StrictMode, null, h(ShiraseProvider, { options: { url, key: apiKey }, userToken }, h(Account)));
}
