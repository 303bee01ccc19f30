import { group } from "./frame/command.ts"
import exportCommand from "./work-ledger/export.ts"
import replay from "./work-ledger/replay.ts"
import serve from "./work-ledger/serve.ts"

export default group("work-ledger", [serve, exportCommand, replay])
