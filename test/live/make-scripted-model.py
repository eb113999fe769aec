"""Makes a one-layer GGUF whose hand-set weights say chosen text, on any server and with no grammar.

Usage: python make-scripted-model.py BASE.gguf OUT.gguf PROJECTOR.gguf < SCRIPT.json

BASE.gguf, from make-models.py, gives the tokenizer. scripted-model.ts describes the script.
Attention finds the cue in the prompt. The feed-forward layer is a table from (cue, last token) to the next token.
"""
import json, re, sys
import gguf, numpy as np

base, out, projector = sys.argv[1:]
spec = json.load(sys.stdin)
fields = gguf.GGUFReader(base).fields
tokens = fields["tokenizer.ggml.tokens"].contents()
types = fields["tokenizer.ggml.token_type"].contents()
ordinary = set(tokens)
T = gguf.TokenType

def add(text, kind):
    if text not in tokens:
        tokens.append(text); types.append(int(kind))
    return tokens.index(text)

for text, kind in spec.get("markers", {}).items():
    types[add(text, T.CONTROL)] = int(T.CONTROL if kind == "control" else T.USER_DEFINED)
markers = [t for t, k in zip(tokens, types) if k != T.NORMAL]
printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
alphabet = {b: chr(b) for b in printable} | {b: chr(256 + i) for i, b in enumerate(b for b in range(256) if b not in printable)}
spell = lambda text: "".join(alphabet[b] for b in text.encode())

def chain(text):
    """The text's tokens: each marker's own, and new ones of about 12 characters. None may come twice."""
    ids = []
    for part in filter(None, re.split("(" + "|".join(map(re.escape, markers)) + ")", text)):
        if part in markers:
            ids.append(tokens.index(part)); continue
        while part:
            n = 12
            while n < len(part) and (len(part) - n < 6 or spell(part[:n]) in ordinary or (spell(part[:n]) in tokens and tokens.index(spell(part[:n])) in ids)):
                n += 1
            ids.append(add(spell(part[:n]), T.NORMAL)); part = part[n:]
    assert len(set(ids)) == len(ids), f"A token comes twice in {text!r}"
    assert not {tokens[i] for i in ids} & {"Ċ", "ĊĊ"}, f"A bare newline, which also ends prompts, is in {text!r}"
    return ids + [tokens.index("<|im_end|>")]

chains = [chain(text) for text in spec["say"].values()]
cues = [None] + [add(cue, T.USER_DEFINED) for cue in list(spec["say"])[1:]]
said = sorted({i for ids in chains for i in ids})
HEAD, BIG, K = 64, 100.0, len(chains)
assert K <= HEAD
ONE, RANK, CUE, ACTIVE = 0, 1, 2, 2 + K      # what each place in the hidden state holds
place = {token: 2 + 2 * K + i for i, token in enumerate(said)}
up32 = lambda n: -(-n // 32) * 32
D, F = up32(2 + 2 * K + len(said)), up32(sum(map(len, chains)))
zeros = lambda *shape: np.zeros(shape, np.float32)

embed, output = zeros(len(tokens), D), zeros(len(tokens), D)
embed[:, ONE] = BIG                           # so large that the norms change nothing
for token, at in place.items():
    embed[token, at] = 1; output[token, at] = 20
q, k, v, o = zeros(HEAD, D), zeros(HEAD, D), zeros(HEAD, D), zeros(D, HEAD)
q[HEAD // 2 - 1, ONE] = k[HEAD // 2 - 1, RANK] = k[HEAD // 2 - 2, ONE] = 1   # places that RoPE hardly turns
for s in range(1, K):
    embed[cues[s], RANK] = (s + 1) / 8; embed[cues[s], CUE + s] = 1
    v[s, CUE + s] = o[ACTIVE + s, s] = 1
gate, up, down, unit = zeros(F, D), zeros(F, D), zeros(D, F), 0
for s, ids in enumerate(chains):
    for i, token in enumerate(ids):
        row = gate[unit]
        if s: row[ACTIVE + s] = 1
        else: row[ONE] = 1 / BIG; row[ACTIVE + 1 : ACTIVE + K] = -1
        if i: row[place[ids[i - 1]]] = 1; row[ONE] -= 1.5 / BIG
        else: row[[place[t] for t in ids[:-1]]] = -1; row[ONE] -= 0.5 / BIG
        row *= 40; up[unit, ONE] = 1 / BIG; down[place[token], unit] = 0.5; unit += 1

arch = spec.get("architecture", "qwen3")     # Ollama 0.24 runs qwen3 on its own engine, and llama on llama.cpp's
if arch == "llama": q *= 20
w = gguf.GGUFWriter(out, arch)
w.add_name("table"); w.add_file_type(0); w.add_context_length(spec.get("context", 131072)); w.add_embedding_length(D); w.add_block_count(1)
w.add_feed_forward_length(F); w.add_head_count(1); w.add_head_count_kv(1); w.add_key_length(HEAD); w.add_value_length(HEAD)
w.add_layer_norm_rms_eps(1e-6); w.add_rope_freq_base(1e30)
w.add_tokenizer_model("gpt2"); w.add_tokenizer_pre("qwen2"); w.add_token_list(tokens); w.add_token_types(types)
w.add_token_merges(fields["tokenizer.ggml.merges"].contents())
w.add_eos_token_id(tokens.index("<|im_end|>")); w.add_bos_token_id(tokens.index("<|endoftext|>")); w.add_add_bos_token(False)
w.add_chat_template(spec.get("template") or fields["tokenizer.chat_template"].contents())
for name in ["output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"]: w.add_tensor(f"{name}.weight", np.full(D, BIG / D**0.5, np.float32))
for name in ["attn_q_norm", "attn_k_norm"] * (arch == "qwen3"): w.add_tensor(f"blk.0.{name}.weight", np.full(HEAD, 45, np.float32))
w.add_tensor("token_embd.weight", embed); w.add_tensor("output.weight", output)
for name, t in dict(attn_q=q, attn_k=k, attn_v=v, attn_output=o, ffn_gate=gate, ffn_up=up, ffn_down=down).items(): w.add_tensor(f"blk.0.{name}.weight", t)
w.write_header_to_file(); w.write_kv_data_to_file(); w.write_tensors_to_file(); w.close()

if "sees" in spec:
    # An image encoder whose last bias makes every patch of any image the embedding of that cue.
    W, SIZE, PATCH, LAYERS = 32, 28, 14, 2
    w = gguf.GGUFWriter(projector, "clip")
    w.add_type("projector"); w.add_file_type(0); w.add_string("clip.projector_type", "mlp")
    for key in ["has_vision_encoder", "has_llava_projector"]: w.add_bool(f"clip.{key}", True)
    for key, value in {"image_size": SIZE, "patch_size": PATCH, "embedding_length": W, "feed_forward_length": W,
                       "projection_dim": D, "block_count": LAYERS, "attention.head_count": 1}.items():
        w.add_uint32(f"clip.vision.{key}", value)
    w.add_float32("clip.vision.attention.layer_norm_epsilon", 1e-5)
    for key in ["image_mean", "image_std"]: w.add_array(f"clip.vision.{key}", [0.5] * 3)
    w.add_tensor("v.class_embd", zeros(W)); w.add_tensor("v.patch_embd.weight", zeros(W, 3, PATCH, PATCH).astype(np.float16))
    w.add_tensor("v.position_embd.weight", zeros((SIZE // PATCH) ** 2 + 1, W))
    for block in range(LAYERS):
        for name in ["attn_q", "attn_k", "attn_v", "attn_out", "ffn_up", "ffn_down", "ln1", "ln2"]:
            w.add_tensor(f"v.blk.{block}.{name}.weight", zeros(W) if "ln" in name else zeros(W, W))
            w.add_tensor(f"v.blk.{block}.{name}.bias", zeros(W))
    w.add_tensor("mm.0.weight", zeros(D, W)); w.add_tensor("mm.0.bias", zeros(D))
    w.add_tensor("mm.2.weight", zeros(D, D)); w.add_tensor("mm.2.bias", embed[tokens.index(spec["sees"])])
    w.write_header_to_file(); w.write_kv_data_to_file(); w.write_tensors_to_file(); w.close()
