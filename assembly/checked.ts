// The further exports of the checked build, and its assertions that the core's objects lie as the bindings expect.
import { DifferWord } from "./abi/differ";
import { EdgeWord } from "./abi/edges";
import { NodeWord } from "./abi/graph";
import { Differ } from "./json/differ";
import { Edge, Node } from "./state/graph";

export { auditLength, auditStream, workDone } from "./checks/audit";

assert(offsetof<Edge>("on") == EdgeWord.On << 2);
assert(offsetof<Edge>("gap") == EdgeWord.Gap << 2);
assert(offsetof<Edge>("when") == EdgeWord.When << 2);
assert(offsetof<Edge>("matching") == EdgeWord.Matching << 2);
assert(offsetof<Edge>("cursor") == EdgeWord.Cursor << 2);
assert(offsetof<Edge>("effects") == EdgeWord.Effects << 2);
assert(offsetof<Edge>("repairs") == EdgeWord.Repairs << 2);
assert(offsetof<Edge>("action") == EdgeWord.Action << 2);
assert(offsetof<Edge>("operand") == EdgeWord.Operand << 2);
assert(offsetof<Edge>("target") == EdgeWord.Target << 2);
assert(offsetof<Edge>("text") == EdgeWord.Text << 2);
assert(offsetof<Edge>("length") == EdgeWord.Length << 2);
assert(offsetof<Edge>() == EdgeWord.Words << 2);

assert(offsetof<Node>("ascii") == NodeWord.Stops << 2);
assert(offsetof<Node>("wideFrom") == NodeWord.WideFrom << 2);
assert(offsetof<Node>("wideSpan") == NodeWord.WideSpan << 2);
assert(offsetof<Node>("reads") == NodeWord.Reads << 2);
assert(offsetof<Node>("variant") == NodeWord.Variant << 2);
assert(offsetof<Node>("gap") == NodeWord.Gap << 2);
assert(offsetof<Node>("markers") == NodeWord.Markers << 2);
assert(offsetof<Node>("edges") == NodeWord.Edges << 2);
assert(offsetof<Node>() == NodeWord.Seconds << 2);

assert(offsetof<Differ>("text") == DifferWord.Text << 2);
assert(offsetof<Differ>("length") == DifferWord.Length << 2);
assert(offsetof<Differ>("offset") == DifferWord.Offset << 2);
assert(offsetof<Differ>("repaired") == DifferWord.Repaired << 2);
