// Half the tokens of a short call give nothing out: in `, "file_path": 12` none does, since a key waits for its value
// and a number for its end. Such a token is only added to the window, and the engine reads it with the next that
// matters, which saves a fifteenth of such a call's time. This repeats a little of the reader's grammar; the fuzzer
// compares the two, push by push.
import { Dialect } from "../abi/dialect";
import { isAudited } from "../checks/audit";
import { At } from "../json/reader";
import { Member } from "../state/literal";
import { Stream } from "../state/stream";
import { Char, isDigit, isSurrogate, unitAt } from "../text/characters";

/** Call this when the engine awaits input. A token that might pass a limit is never deferred. */
export function armDeferral(s: Stream): void {
  const window = s.window;
  if (!s.node.readsLiteral || s.pos < window.length || s.doubt || window.splitsCharacter || isAudited(s)) return;
  const literal = s.call.literal;
  const reader = literal.reader;
  const at = reader.at;
  const isInQuotes = at == At.InQuotedKey || (at == At.InString && literal.member == Member.Name);
  const canDefer = isInQuotes ? reader.quote == Char.Quote : at == At.Value || at == At.FirstKey || at == At.NextKey;
  if (!canDefer || reader.dialect & (Dialect.Delimited | Dialect.Keywords)) return;
  s.deferredAt = at;
  s.mayDefer = min(s.heldLimit - (window.length - s.hold), s.keyLimit - (at == At.InQuotedKey ? reader.key.length : 0));
}

/** Returns whether the chunk was deferred. */
export function defer(s: Stream, units: usize, count: i32): bool {
  let at = s.deferredAt;
  for (let index = 0; index < count; index++) {
    const unit = unitAt(units, index);
    if (at == At.InQuotedKey || at == At.InString) {
      if (unit < Char.Space || unit == Char.Backslash || isSurrogate(unit)) return false;
      if (unit != Char.Quote) continue;
      // The end of a name, or of a key such as `arguments`, may start the call.
      if (s.call.literal.member != Member.Arguments || !s.call.literal.inBraces) return false;
      at = At.AfterQuotedKey;
    } else if (at == At.InNumber) {
      if (!isDigit(unit)) return false;
    } else if (at == At.Value && isDigit(unit) && unit != Char.Zero) at = At.InNumber;
    else if (at == At.AfterQuotedKey && unit == Char.Colon) at = At.Value;
    else if ((at == At.FirstKey || at == At.NextKey) && unit == Char.Quote) at = At.InQuotedKey;
    else if (unit != Char.Space) return false;
  }
  s.window.append(units, count);
  s.deferredAt = at;
  s.mayDefer -= count;
  return true;
}
