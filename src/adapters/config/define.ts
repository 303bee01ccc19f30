import type { HarnessConfig } from "../../kernel/settings/settings.ts"

/** Only adds types: harness.config.ts works without it. */
export const defineConfig = (config: HarnessConfig): HarnessConfig => config
