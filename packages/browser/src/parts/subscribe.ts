export { prompt } from "../elements/prompt.ts";
export { subscribe } from "../elements/subscribe-button.ts";
export { explain } from "../elements/subscribe-words.ts";
