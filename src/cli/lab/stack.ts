import * as Effect from "effect/Effect"
import type { InvalidInput } from "../../kernel/model/failure.ts"
import type { LabBootFailed } from "../../kernel/model/unverifiable.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import { loadStack, type Stack } from "../../lab/runtime/stack/stack.ts"
import { word } from "../frame/command.ts"

export const stackWord = word("stack", "A folder under labs/ that has a lab.json.")

export const stackNamed = (name: string): Effect.Effect<Stack, LabBootFailed | InvalidInput, Workspace> =>
  Effect.flatMap(Workspace, ({ root }) => loadStack(root, name))
