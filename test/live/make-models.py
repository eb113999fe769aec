"""Makes two one-layer models with random weights, and Qwen3's real tokenizer and chat template.

In `plain.gguf`, markup such as `<tool_call>` always reaches the output. In `control.gguf` it is made of control tokens,
which the server strips unless a request preserves them.

Usage: python make-models.py TOKENIZER_FOLDER OUTPUT_FOLDER
"""

import json
import sys
from pathlib import Path

import gguf
import numpy as np

# A grammar tests every token at each step, so the first merges alone run about 18 times faster than all 151,643.
VOCABULARY_SIZE = 8192
WIDTH = 32

source, destination = map(Path, sys.argv[1:3])
tokenizer = json.loads((source / "tokenizer.json").read_bytes())
config = json.loads((source / "tokenizer_config.json").read_bytes())


def add_tokenizer(writer, markup_type):
    vocabulary = tokenizer["model"]["vocab"]
    types = {token: gguf.TokenType.NORMAL for token in sorted(vocabulary, key=vocabulary.get)[:VOCABULARY_SIZE]}
    pairs = (merge.split(" ") if isinstance(merge, str) else merge for merge in tokenizer["model"]["merges"])
    merges = [f"{a} {b}" for a, b in pairs if a in types and b in types and a + b in types]
    for added in tokenizer["added_tokens"]:
        types[added["content"]] = gguf.TokenType.CONTROL if added["special"] else markup_type
    tokens = list(types)

    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("qwen2")
    writer.add_token_list(tokens)
    writer.add_token_types(list(types.values()))
    writer.add_token_merges(merges)
    writer.add_eos_token_id(tokens.index("<|im_end|>"))
    writer.add_bos_token_id(tokens.index("<|endoftext|>"))
    writer.add_add_bos_token(False)
    writer.add_chat_template(config["chat_template"])
    return len(tokens)


def add_network(writer, token_count):
    writer.add_context_length(131072)
    writer.add_embedding_length(WIDTH)
    writer.add_block_count(1)
    writer.add_feed_forward_length(WIDTH)
    writer.add_head_count(1)
    writer.add_head_count_kv(1)
    writer.add_key_length(WIDTH)
    writer.add_value_length(WIDTH)
    writer.add_layer_norm_rms_eps(1e-6)
    writer.add_rope_freq_base(1e6)

    random = np.random.default_rng(0)

    def weights(rows):
        return (random.standard_normal((rows, WIDTH)) * 0.02).astype(np.float16)

    writer.add_tensor("token_embd.weight", weights(token_count))
    for name in ["output_norm", "blk.0.attn_norm", "blk.0.ffn_norm", "blk.0.attn_q_norm", "blk.0.attn_k_norm"]:
        writer.add_tensor(f"{name}.weight", np.ones(WIDTH, np.float32))
    for name in ["attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"]:
        writer.add_tensor(f"blk.0.{name}.weight", weights(WIDTH))


for model, markup_type in [("plain", gguf.TokenType.USER_DEFINED), ("control", gguf.TokenType.CONTROL)]:
    writer = gguf.GGUFWriter(destination / f"{model}.gguf", "qwen3")
    writer.add_name("tiny")
    add_network(writer, add_tokenizer(writer, markup_type))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
