/** What `toolsift serve --help` prints. */
export const serveHelp = `Usage: toolsift serve --upstream URL [options]

Serves Chat Completions, Responses and Anthropic Messages, with tool calls and
reasoning, from a vLLM, SGLang, llama.cpp or Ollama server.

Upstream (only the first is needed)
      --upstream URL            The server's root, such as http://127.0.0.1:8000
      --server KIND             vllm, sglang, llama.cpp, ollama; or chat, for
                                any Chat Completions API that leaks markup
      --chat-template PATH      A model's folder, or its tokenizer_config.json
                                or Jinja file; give it twice for both
      --bos-token, --eos-token TEXT   For a template that writes them
  -f, --format NAME|FILE.json   A built-in format, or a file that defines one
      --model NAME              The upstream's model, whatever clients ask for
      --context TOKENS          The context that Ollama loads models with (65536)

Defaults for requests (repeatable)
      --sampling NAME=N                Such as temperature=0.6
      --template-variable NAME=VALUE   Such as enable_thinking=false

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
      --no-coerce               Keep values whose type the schema does not allow
      --lenient                 Also read slips that have only a likely reading
      --reasoning-format NAME   Reasoning tags, named as vLLM or SGLang name them

Log (standard error, a line for each reply, refusal and error)
      --log-prompts             Also log each prompt
      --save-broken FOLDER      Save each reply with a cut or malformed call, for
                                toolsift --case FILE to replay
  -h, --help

Environment
  TOOLSIFT_API_KEY, TOOLSIFT_UPSTREAM_KEY   The keys, hidden from the process list

Examples
  toolsift serve --upstream http://127.0.0.1:8080
  toolsift serve --upstream http://127.0.0.1:11434 --context 131072
`;
