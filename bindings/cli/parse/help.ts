/** What `toolsift --help` prints. */
export const help = `Usage: toolsift --format NAME [options] [FILE]
       toolsift serve --upstream URL [options]
       toolsift launch claude|codex|opencode --upstream URL [options]

Splits a language model's raw output into text, reasoning and tool calls.
Reads FILE, or standard input, as it arrives. Says on standard error
which flags would bring out a call that was left in text.

serve runs the gateway, and launch runs a coding agent on it. Each has a --help.

Format
  -f, --format NAME|FILE.json   A built-in format, or a file that defines one
      --model ID                Find the format from a model's id
      --chat-template FILE      Find it from a template or tokenizer_config.json

Input
      --tools FILE              Tool definitions, or a request that holds them
      --case FILE               Replay a saved case: output, options and finish
      --extract                 Take the output from a captured stream or a log
      --chunk N                 Replay the input N characters at a time
      --finish-reason REASON    Why the output ended: stop or length
      --verbatim                Keep CRLF and a byte-order mark; read only UTF-8

Output (default: a readable view)
      --events                  One JSON event a line
      --json                    The whole result, as JSON

Parsing
      --[no-]start-in-reasoning Whether the prompt opened the reasoning block;
                                --start-in-reasoning=unknown if it may have
      --prompt TEXT             The prompt's tail, to tell whether it did
      --prefill TEXT            The reply's start, which the prompt already holds
      --reasoning-format NAME   Other reasoning tags, named as vLLM names them
      --no-reasoning            Leave reasoning tags as text
      --no-tool-calls           Leave call markup as text
      --[no-]calls-in-reasoning Whether a call inside reasoning may be real
      --no-calls-in-fences      Leave call markup in a code fence as text
      --text-after-calls MODE   keep (default) or drop
      --unknown-tools MODE      A name not in --tools is a call (default) or text
      --bare-calls PLACE        Where a call needs no marker: line or segment
      --lenient                 Also read slips that have only a likely reading
      --no-coerce               Do not quote or unquote values to fit a schema
      --close-truncated         Close a cut call's arguments, so that they parse
      --generate-id PATTERN     Ids such as call_{index}, in place of random ones
      --limit NAME=N            Change a limit, such as nesting=32; repeatable

Information
      --list                    The built-in formats and their aliases
      --print-format            The chosen format's definition, as JSON
      --print-graph             The graph that it compiles to
  -h, --help
      --version

Examples
  toolsift --format hermes output.txt
  toolsift --model Qwen/Qwen3-8B --tools request.json --json < output.txt
`;
