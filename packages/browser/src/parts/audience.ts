export { setAttributes, track } from "../audience.ts";
