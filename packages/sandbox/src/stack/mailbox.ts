import { type Request, Response, type WorkerOptions } from "miniflare";

export interface Email {
  from: string;
  to: string[];
  subject: string;
  text: string;
}

type Address = string | { email: string };

export const MAILBOX = "local-mailbox";

/** Stands in for the `send_email` binding, whose local version only logs the names of temporary files. */
export function mailboxWorker(receive: (email: Email) => void): WorkerOptions {
  return {
    name: MAILBOX,
    compatibilityDate: "2026-04-26",
    modules: true,
    script: `
      import { WorkerEntrypoint } from "cloudflare:workers";
      export default class extends WorkerEntrypoint {
        async send(message) {
          await this.env.DELIVER.fetch("http://mailbox/", { method: "POST", body: JSON.stringify(message) });
          return { messageId: crypto.randomUUID() };
        }
      }`,
    serviceBindings: {
      async DELIVER(request: Request) {
        const sent = (await request.json()) as {
          from: Address;
          to: Address | Address[];
          subject: string;
          text: string;
        };
        receive({ from: bare(sent.from), to: [sent.to].flat().map(bare), subject: sent.subject, text: sent.text });
        return new Response(null, { status: 204 });
      },
    },
  };
}

function bare(address: Address): string {
  return typeof address === "string" ? address : address.email;
}
