import { Argument, Command } from "commander";
import { parsePort } from "../packages/sandbox/src/dev-command.ts";
import { freePort } from "../packages/sandbox/src/loopback.ts";
import { requireFreePort } from "../packages/sandbox/src/stack/ports.ts";
import "./end-with-npm.ts";
import { setUpApp } from "./example/local-app.ts";
import { originAt, PORTS } from "./example/ports.ts";

await new Command("npm run example --")
  .description("Run one of the apps in examples/ beside `npm start`, on which it gets an app of its own.")
  .addArgument(new Argument("<name>", "which one").choices(Object.keys(PORTS)))
  .option("--port <number>", "where to listen; 0 picks a free port", parsePort)
  .option("--data <folder>", "the one that `npm start` was given", ".data")
  .showHelpAfterError()
  .action(async (name: keyof typeof PORTS, flags: { port?: number; data: string }) => {
    const port = (flags.port ?? PORTS[name]) || (await freePort());
    try {
      await requireFreePort(port);
      Object.assign(process.env, await setUpApp(name, originAt(port), flags.data), { PORT: `${port}` });
      // An installed @shirase/browser comes built, and a checkout's does not.
      if (name === "react") await (await import("../packages/browser/build.ts")).bundlePackage();
      await import(`../examples/${name}/server.ts`);
    } catch (error) {
      const { message } = error as Error;
      console.error(message);
      if (message.includes("EXTRA_WEBHOOK_ORIGINS")) {
        console.error(`Start the stack with: npm start -- --var EXTRA_WEBHOOK_ORIGINS=${originAt(port)}`);
      }
      process.exit(1);
    }
  })
  .parseAsync();
