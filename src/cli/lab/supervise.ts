import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { workspaceLayer } from "../../adapters/config/workspace.ts"
import { WorkLedgerLive } from "../../evidence/work-ledger/live.ts"
import { MaskerLive } from "../../lab/masking/masker.ts"
import { supervise } from "../../lab/runtime/stack/supervisor.ts"
import type { CommandError } from "../frame/command.ts"
import { stackNamed } from "./stack.ts"

/** What `lab up` does in the process that it leaves behind. */
export const beSupervisor = (name: string): Effect.Effect<never, CommandError> =>
  Effect.provide(
    Effect.flatMap(stackNamed(name), supervise),
    Layer.provideMerge(Layer.merge(MaskerLive, WorkLedgerLive), workspaceLayer()),
  )
