import * as Context from "effect/Context"
import type { Tap } from "../model/tap.ts"

/** What a tap written as a layer provides. The layer is built for each watch, and released with it. */
export class ShadowTap extends Context.Tag("parity-harness/ShadowTap")<ShadowTap, Tap>() {}
