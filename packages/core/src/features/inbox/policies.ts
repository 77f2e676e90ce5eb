import type { Planning } from "../../delivery/plan/decide.ts";
import type { Candidate } from "../../delivery/plan/policies.ts";
import type { Claim } from "../../delivery/send/claim.ts";
import type { Recipient } from "../../delivery/send/policies.ts";
import { type LoadedPolicy, skip } from "../../delivery/store/policy.ts";
import { type Addressed, readBlocks } from "./access.ts";

const ofCandidate = ({ target, message }: Candidate): Addressed => ({
  userId: target.userId,
  resources: message.resources,
});
const ofRecipient = ({ device, message }: Recipient): Addressed => ({
  userId: device?.userId ?? null,
  resources: message.resources,
});

/** A resolve keeps the entries that there are. A send whose time had not come yet has none, and gets none. */
export const resourceClosed: LoadedPolicy<Candidate, Planning> = {
  async load(core, { app, notification }, candidates) {
    const blocks = await readBlocks(core, app.id, notification.createdAt, candidates.map(ofCandidate));
    return (candidate) => {
      const addressed = ofCandidate(candidate);
      if (blocks.isRevoked(addressed)) return skip("resource_revoked");
      return blocks.resolvedAt(addressed) < candidate.target.startAt ? skip("resource_resolved") : undefined;
    };
  },
};

export const resourceBlocked: LoadedPolicy<Recipient, Claim> = {
  async load(core, { app, notification }, recipients) {
    const blocks = await readBlocks(core, app.id, notification.createdAt, recipients.map(ofRecipient));
    return (recipient) => {
      const addressed = ofRecipient(recipient);
      if (blocks.isRevoked(addressed)) return skip("resource_revoked");
      return Number.isFinite(blocks.resolvedAt(addressed)) ? skip("resource_resolved") : undefined;
    };
  },
};
