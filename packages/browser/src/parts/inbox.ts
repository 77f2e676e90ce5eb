export { inbox } from "../elements/inbox-bell.ts";
export { openInbox } from "../inbox/client.ts";
