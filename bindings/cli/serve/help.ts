/** What `toolsift serve --help` prints. */
export const serveHelp = `Usage: toolsift serve --upstream URL [options]

Serves Chat Completions, Responses and Anthropic Messages, with tool calls and
reasoning, from a vLLM, SGLang, llama.cpp or Ollama server.

Upstream (all but the first are found by asking, where the server can say)
      --upstream URL            The server's root, such as http://127.0.0.1:8000
      --server KIND             vllm, sglang, llama.cpp, ollama; or chat, for
                                any Chat Completions API that leaks markup
      --chat-template FILE      A tokenizer_config.json or a Jinja file
  -f, --format NAME|FILE.json   A built-in format, or a file that defines one
      --model NAME              The upstream's model, whatever clients ask for

Listening
      --host ADDRESS            Default: 127.0.0.1
      --port N                  Default: 8787; 0 takes any free port
      --api-key KEY             What clients must present
      --upstream-key KEY        What the gateway presents to the upstream
      --allow-origin ORIGIN     A web page that may use the gateway; repeatable
      --limit NAME=N            Change a limit, such as tools=64; repeatable
      --keep-alive SECONDS      Silence before a stream shows it is alive (15)
      --drain SECONDS           Time for open replies to end after SIGTERM (30)

Parsing
      --no-hold-calls           Stream a call before it is complete
      --no-retry-calls          Do not have a broken call written again
      --coerce                  Mend values whose type the schema does not allow
      --lenient                 Also read slips that have only a likely reading
      --reasoning-format NAME   Reasoning tags, named as vLLM or SGLang name them

Log (standard error, one line a reply)
      --log-prompts             Also log each prompt
      --save-broken FOLDER      Save each reply with a cut or malformed call, for
                                toolsift --case FILE to replay
  -h, --help

Environment
  TOOLSIFT_API_KEY, TOOLSIFT_UPSTREAM_KEY   The keys, hidden from the process list

Examples
  toolsift serve --upstream http://127.0.0.1:8080
  toolsift serve --upstream http://gpu:8000 --chat-template tokenizer_config.json
`;
