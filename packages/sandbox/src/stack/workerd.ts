import { createRequire } from "node:module";

/**
 * Makes Miniflare start the `workerd-current` package. Time zone rules are compiled into workerd, and
 * those of the build that Miniflare pins are out of date. No newer Miniflare runs on Node 20.
 */
export function selectCurrentWorkerd(): void {
  const workerd: { default: string } = createRequire(import.meta.url)("workerd-current");
  process.env.MINIFLARE_WORKERD_PATH ??= workerd.default;
}
