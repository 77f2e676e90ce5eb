// The site's files are strings so that they travel inside the bundled `shirase` command.

function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

const LOGIN = `<form id="login" method="post" action="/login">
  <label>Name <input name="name" required maxlength="64" pattern=".*\\S.*" autocomplete="off"></label>
  <button>Log in</button>
</form>`;

const CATEGORIES = `{"orders": "Orders", "invitations": "Invitations", "reminders": "Reminders"}`;

const INBOX = `<section>
  <h2>Inbox</h2>
  <p>The bell changes at once, in every tab and with no permission. Install this site to see its count on the icon.</p>
  <p><button id="invite">Put an invitation in my inbox</button> <span id="answer" role="status"></span></p>
  <p><label><input type="checkbox" id="arabic"> Show the bell in Arabic, with this site's own words</label></p>
</section>`;

const ARABIC = {
  title: "الإشعارات",
  count: "غير المقروءة: {count}",
  all: "الكل",
  unread: "غير المقروءة",
  archived: "المؤرشفة",
  categories: "كل الفئات",
  readAll: "تعليم الكل كمقروء",
  markRead: "تعليم كمقروء",
  markUnread: "تعليم كغير مقروء",
  archive: "أرشفة",
  unarchive: "استعادة",
  unarchived: "تمت الاستعادة",
  undo: "تراجع",
  more: "عرض المزيد",
  empty: "لا توجد إشعارات.",
  loading: "جارٍ التحميل…",
};

export const MANIFEST = JSON.stringify({ name: "Shirase demo", start_url: "/", display: "standalone" });

const REMINDER = `<section>
  <h2>Reminders</h2>
  <shirase-reminders category="reminders" snooze="60" inbox></shirase-reminders>
  <p>Set one for the coming minute, then close this tab. Its Snooze button brings it back a minute later.</p>
</section>`;

export function page(shiraseUrl: string, publicKey: string, user: string | null, isOrder: boolean): string {
  const account = `<form id="logout" method="post" action="/logout">
    <shirase-inbox categories='${CATEGORIES}'></shirase-inbox> ${escapeHtml(user ?? "")} <button>Log out</button>
  </form>`;
  const home = `<h1>Try Shirase as a visitor</h1>
    <p>This site uses the snippet from another origin. Log in under any name to get an inbox and reminders.</p>
    <section>
      <h2>Notifications</h2>
      <shirase-subscribe></shirase-subscribe>
      <p><button id="notify">Send ${user ? "me" : "everyone"} a notification</button> <span id="sent" role="status"></span></p>
    </section>
    ${user ? INBOX + REMINDER : ""}
    <section>
      <h2>Preferences for ${user ? "your account" : "this device"}</h2>
      <shirase-preferences categories='${CATEGORIES}' languages="en, ja"></shirase-preferences>
    </section>`;
  const order = `<h1>Order 7</h1><p>The notification brought you here. <a href="/">Back to the demo</a></p>`;
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Shirase demo</title>
<link rel="icon" href="data:,">
<link rel="manifest" href="/manifest.json">
<link rel="stylesheet" href="/app.css">
<script src="${shiraseUrl}/shirase.js" data-key="${publicKey}" defer></script>
<script src="/app.js" type="module"></script>
<header><a href="/">Shirase demo</a>${user ? account : LOGIN}</header>
<main>${isOrder ? order : home}</main>
</html>`;
}

export const SCRIPT = `const $ = (id) => document.getElementById(id);
const report = (line, work) => work.then((text) => (line.textContent = text), (error) => (line.textContent = error.message));

if ($("logout")) {
  shirase.identify(() => fetch("/token").then((response) => response.text()));
  $("logout").onsubmit = (event) => {
    event.preventDefault();
    shirase.logout().finally(() => event.target.submit());
  };
}

if ($("invite")) {
  const bell = document.querySelector("shirase-inbox");
  $("invite").onclick = () => {
    const sending = fetch("/invite", { method: "POST" }).then((response) => response.json());
    report($("answer"), sending.then(({ error }) => error ?? "Look at the bell."));
  };
  bell.addEventListener("shirase:action", ({ detail }) => ($("answer").textContent = "You chose: " + detail.action));
  $("arabic").onchange = ({ target }) => {
    bell.lang = target.checked ? "ar" : "";
    bell.setAttribute("words", target.checked ? ${JSON.stringify(JSON.stringify(ARABIC))} : "");
  };
}

$("notify")?.addEventListener("click", () => {
  const sending = fetch("/notify", { method: "POST" }).then((response) => response.json());
  report($("sent"), sending.then(({ error, queued }) => error ?? "Accepted. Devices: " + queued + "."));
});
`;

export const STYLES = `:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif; }
body { max-width: 44rem; margin: auto; padding: 1rem; }
header, form { display: flex; flex-wrap: wrap; align-items: center; gap: 0.75rem; }
header > a { margin-right: auto; color: inherit; font-weight: bold; text-decoration: none; }
h1 { margin: 2rem 0 0; line-height: 1.2; }
h2 { margin: 0 0 0.75rem; font-size: 1.15rem; }
section { margin: 1rem 0; padding: 1.25rem; border: 1px solid #8885; border-radius: 12px; }
section > p { margin: 0.75rem 0 0; }
button, input { padding: 0.5em 1em; border: 1px solid #8888; border-radius: 8px; background: none; color: inherit; font: inherit; }
button { cursor: pointer; }
#login input { width: 9rem; }
#sent { display: inline-block; margin: 0.25rem; }
`;
