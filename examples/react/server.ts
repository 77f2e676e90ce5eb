import { Shirase } from "@shirase/sdk";
import { build } from "esbuild";
import { addLogin, userOf } from "../login.ts";
import { setting } from "../settings.ts";
import { createSite, listen } from "../site.ts";

const site = createSite();
const shirase = new Shirase({ url: setting("SHIRASE_URL"), apiKey: setting("SHIRASE_API_KEY") });

// Any bundler will do. The page gets the public key, and never the secret one.
const { outputFiles } = await build({
  entryPoints: [`${import.meta.dirname}/app.tsx`],
  define: { SHIRASE_OPTIONS: JSON.stringify({ url: setting("SHIRASE_URL"), key: setting("SHIRASE_PUBLIC_KEY") }) },
  bundle: true,
  jsx: "automatic",
  logLevel: "error",
  minify: true,
  write: false,
});

const PAGE = `<!doctype html>
  <html lang="en">
    <meta charset="utf-8" />
    <meta name="viewport" content="width=device-width, initial-scale=1" />
    <title>Windowsill</title>
    <link rel="stylesheet" href="/style.css" />
    <script src="/app.js" defer></script>
    <body></body>
  </html>`;

site.get("/", (c) => c.html(PAGE));
site.get("/app.js", (c) => c.body(outputFiles[0]?.text ?? "", 200, { "Content-Type": "text/javascript" }));

addLogin(site);
site.get("/me", (c) => c.json(userOf(c) ?? null));

site.post("/sensor", async (c) => {
  const userId = userOf(c);
  if (!userId) return c.text("Log in first.", 401);
  // The inbox gets it even if they have turned on no notifications.
  await shirase.notifications.send({
    title: "The fern is thirsty",
    body: "Its soil has been dry since this morning.",
    to: { userIds: [userId] },
    inbox: true,
  });
  return c.body(null, 204);
});

console.log(`The React app is at ${await listen(site)}`);
