import { group } from "./frame/command.ts"
import build from "./lab/build.ts"
import check from "./lab/check.ts"
import down from "./lab/down.ts"
import status from "./lab/status.ts"
import up from "./lab/up.ts"

export default group("lab", [up, status, down, build, check])
