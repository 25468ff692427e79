export { absolutePath, homeOf } from "../core/places.ts";
