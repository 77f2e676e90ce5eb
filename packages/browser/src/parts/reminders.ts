export { reminders } from "../elements/reminders-list.ts";
