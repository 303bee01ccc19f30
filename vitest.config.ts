import { availableParallelism } from "node:os"
import { defineConfig } from "vitest/config"

// These only end a test that hangs, so they leave room for a busy machine.
const shared = { testTimeout: 120_000, hookTimeout: 120_000, expect: { poll: { timeout: 30_000 } } }

export default defineConfig({
  test: {
    globalSetup: "test/support/build-executable.ts",
    // The default leaves one core free, which on two cores is half the machine.
    maxWorkers: availableParallelism(),
    projects: [
      // Needs only Node. `npm test` shares a process between files, so that Effect loads once: a test leaves nothing set.
      {
        test: {
          ...shared,
          name: "unit",
          unstubEnvs: true,
          include: ["test/**/*.test.ts"],
          exclude: ["**/*.servers.test.ts"],
        },
      },
      // Needs what `npm run labs:setup` installs, and fails without it.
      { test: { ...shared, name: "servers", include: ["test/**/*.servers.test.ts"] } },
    ],
  },
})
