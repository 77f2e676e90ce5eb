import { base64urlnopad, hex } from "@scure/base";
import { fieldError } from "@shirase/contract/errors";
import type { Receipt } from "@shirase/contract/notifications";
import { RECEIPT_LENGTH } from "@shirase/contract/wire";
import type { Core, Services } from "../../platform/core.ts";
import type { ReceiptMessage, TeamLocation } from "../../platform/messages.ts";
import { sameSecret } from "../../platform/secrets.ts";

type Place = Pick<ReceiptMessage, "batchId" | "slot"> & Partial<TeamLocation>;

/** A receipt is this mark, then its place in 15 characters, then 96 bits of the signature of both. */
const MARK = "_";
const PLACE_LENGTH = 16;

/** In hexadecimal digits, which come to 11 bytes. */
const FIELDS = [
  ["database", 3],
  ["team", 7],
  ["batchId", 9],
  ["slot", 3],
] as const;

/** The first release wrote the batch and the slot in base 36, and had one database. */
const FIRST_FORMAT = { batchDigits: 8, placeLength: 10 };

function writePlace(place: Required<Place>): string {
  const digits = FIELDS.map(([name, width]) => place[name].toString(16).padStart(width, "0"));
  return MARK + base64urlnopad.encode(hex.decode(digits.join("")));
}

function readPlace(text: string): Place {
  if (!text.startsWith(MARK)) {
    const { batchDigits } = FIRST_FORMAT;
    return {
      batchId: Number.parseInt(text.slice(0, batchDigits), 36),
      slot: Number.parseInt(text.slice(batchDigits), 36),
    };
  }
  const digits = [...hex.encode(base64urlnopad.decode(text.slice(MARK.length)))];
  const fields = FIELDS.map(([name, width]) => [name, Number.parseInt(digits.splice(0, width).join(""), 16)]);
  return Object.fromEntries(fields);
}

function receiptFor(place: string, signature: string): string {
  return (place + signature).slice(0, RECEIPT_LENGTH);
}

export async function signReceipt(core: Core, batchId: number, slot: number): Promise<string> {
  const place = writePlace({ database: core.database, team: core.team as number, batchId, slot });
  return receiptFor(place, await core.keyring.sign("receipt", place));
}

/** Checks the signature and enqueues. It never touches D1, so a flood of clicks cannot slow a send. */
export async function acceptReceipt(services: Services, { receipt, event, action }: Receipt): Promise<void> {
  const place = receipt.slice(0, receipt.startsWith(MARK) ? PLACE_LENGTH : FIRST_FORMAT.placeLength);
  const signatures = await services.keyring.signAll("receipt", place);
  if (!signatures.some((signature) => sameSecret(receiptFor(place, signature), receipt))) {
    throw fieldError("INVALID_INPUT", "receipt", "must be the one that came with the push");
  }
  await services.queues.events.send({ kind: "receipt", event, action, at: services.now(), ...readPlace(place) });
}
