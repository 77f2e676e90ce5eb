export { MAX_PLAINTEXT_BYTES } from "./encrypt.ts";
export { WebPushError } from "./error.ts";
export { buildPushRequest, type PushMessage, type PushRequest, topicFor, type Urgency } from "./request.ts";
export { normalizeSubscriptionKeys, type SubscriptionKeys } from "./subscription-keys.ts";
export {
  generateVapidKeys,
  type VapidClaims,
  type VapidKeys,
  vapidAuthorization,
  vapidSubjectProblem,
} from "./vapid.ts";
