import { eq } from "drizzle-orm";
import type { Control } from "../platform/core.ts";
import type { Mailer, OutgoingEmail } from "./mailer.ts";
import { members } from "./schema.ts";

/** The binding's limit for one message. */
const MAX_RECIPIENTS = 50;

export interface Alert {
  subject: OutgoingEmail["subject"];
  paragraphs: string[];
}

/** An operator is among the first members, so this stops early. */
export async function hasOperator(control: Control): Promise<boolean> {
  return (
    (await control.db.select({ id: members.id }).from(members).where(eq(members.operator, true)).limit(1)).length > 0
  );
}

async function operatorAddresses(control: Control): Promise<string[]> {
  const operators = await control.db
    .select({ email: members.email })
    .from(members)
    .where(eq(members.operator, true))
    .limit(MAX_RECIPIENTS);
  return operators.map(({ email }) => email);
}

/** False if the e-mail should be tried again. */
export async function mailOperators(
  control: Control,
  mailer: Mailer,
  { subject, paragraphs }: Alert,
): Promise<boolean> {
  const addresses = await operatorAddresses(control);
  const text = `${[...paragraphs, "You get this message as an operator of that service."].join("\n\n")}\n`;
  return addresses.length === 0 || mailer(addresses, { kind: "warning", subject, text });
}
