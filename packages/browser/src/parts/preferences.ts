export { preferences } from "../elements/preferences-form.ts";
