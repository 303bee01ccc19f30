import { createRequire } from "node:module"
import { defineOracle } from "../../kernel/model/oracle.ts"
import { defineConfig } from "./define.ts"

const AT_HAND: Readonly<Record<string | symbol, unknown>> = {
  defineConfig,
  defineOracle,
  // The loader asks every module for these.
  __esModule: true,
  default: undefined,
  then: undefined,
}

/**
 * What `file` gets for `import … from "parity-harness"`. The two functions that only add types cost nothing and need no
 * installed package. Any other name loads the library, which takes longer than a small verify.
 */
export const libraryFor = (file: string): object =>
  new Proxy(AT_HAND, {
    has: () => true,
    get: (known, name) =>
      name in known || typeof name === "symbol" ? known[name] : createRequire(file)("parity-harness")[name],
  })
