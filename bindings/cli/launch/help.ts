/** What `toolsift launch --help` prints. */
export const launchHelp = `Usage: toolsift launch claude|codex|opencode --upstream URL [options] [--] [args]

Runs a coding agent on an open model. It starts the gateway on a free port, tells
the agent its address, the model and the context, and stops it when the agent ends.
It changes none of your files.

      --upstream URL   A llama.cpp, Ollama, vLLM or SGLang server
      --model NAME     Needed if the server has several
      --print          Show the commands that do the same by hand, and start nothing
  -h, --help

Every flag of toolsift serve works here too, in its long form. The first other
argument, and all that follow it, go to the agent. So does everything after --.

Examples
  toolsift launch claude --upstream http://127.0.0.1:11434 --model qwen3
  toolsift launch codex --upstream http://127.0.0.1:8080 exec "Fix the tests"
  toolsift launch claude --upstream http://127.0.0.1:8080 -- --print "Hello"
`;
