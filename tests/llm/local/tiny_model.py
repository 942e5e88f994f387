"""A model of random weights, small enough to convert and serve in a moment, and a hub on loopback that holds it."""

import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import numpy as np

WIDTH, LAYERS = 64, 4
SPECIAL = ["<|im_start|>", "<|im_end|>"]
TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
GAME = """
title: The fence
story: Two neighbours share a fence.
rules: {proposer: north, quorum: 2}
issues:
  A: {name: Colour, options: [Green, White]}
parties:
  north: {name: North, threshold: 1, scores: {A: [1, 3]}}
  south: {name: South, threshold: 1, scores: {A: [3, 1]}}
"""


def write_model(folder, seed=0, **settings):
    """Write a tiny Llama in the files that `transformers` would save. It has a token for each byte."""
    visible = [*range(33, 127), *range(161, 173), *range(174, 256)]
    tokens = [*map(chr, visible), *(chr(256 + number) for number in range(256 - len(visible))), "th", *SPECIAL]
    config = {
        "model_type": "llama",
        "vocab_size": len(tokens),
        "hidden_size": WIDTH,
        "intermediate_size": WIDTH,
        "num_hidden_layers": LAYERS,
        "num_attention_heads": 2,
        "num_key_value_heads": 1,
        "max_position_embeddings": 16384,
        "rms_norm_eps": 1e-5,
        "rope_theta": 50_000.0,
        "tie_word_embeddings": True,
        "bos_token_id": 257,
        "eos_token_id": 258,
        "pad_token_id": 258,
    }
    tokenizer = {
        "added_tokens": [{"id": tokens.index(token), "content": token, "special": True} for token in SPECIAL],
        "pre_tokenizer": {"type": "ByteLevel"},
        "model": {"type": "BPE", "vocab": {token: number for number, token in enumerate(tokens)}, "merges": ["t h"]},
    }
    folder.mkdir(parents=True, exist_ok=True)
    files = {"config": config | settings, "tokenizer": tokenizer, "tokenizer_config": {"chat_template": TEMPLATE}}
    for name, content in files.items():
        (folder / f"{name}.json").write_text(json.dumps(content))
    _write_weights(folder / "model.safetensors", len(tokens), np.random.default_rng(seed))
    return folder


def _write_weights(file, vocabulary, chance):
    layer = dict.fromkeys(["input_layernorm", "post_attention_layernorm"], (WIDTH,))
    layer |= {f"self_attn.{name}_proj": (WIDTH // 2 if name in "kv" else WIDTH, WIDTH) for name in "qkvo"}
    layer |= {f"mlp.{name}_proj": (WIDTH, WIDTH) for name in ("gate", "up", "down")}
    shapes = {"embed_tokens": (vocabulary, WIDTH), "norm": (WIDTH,)}
    shapes |= {f"layers.{number}.{name}": shape for number in range(LAYERS) for name, shape in layer.items()}
    index, data = {}, b""
    for name, shape in shapes.items():
        values = chance.normal(len(shape) == 1, 0.15, shape)
        if name == "embed_tokens":
            values[94:256] /= 100  # it then writes ASCII, where random bytes would seldom be UTF-8
        weights = values.astype(np.float16).tobytes()
        offsets = [len(data), len(data) + len(weights)]
        index[f"model.{name}.weight"] = {"dtype": "F16", "shape": shape, "data_offsets": offsets}
        data += weights
    header = json.dumps(index).encode()
    header += b" " * (-len(header) % 8)
    file.write_bytes(len(header).to_bytes(8, "little") + header + data)


class FakeHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.commits, self.gated, self.downloads, self.breaks_off = {}, set(), [], False
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def push(self, repository, folder):
        files = {file.name: file.read_bytes() for file in sorted(folder.iterdir())}
        commit = hashlib.sha1(repr(files).encode()).hexdigest()
        self.commits.setdefault(repository, {}).update({commit: (commit, files), "main": (commit, files)})
        return commit


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        route = r"(/api/models)?/([^/]+/[^/]+)(?:/(revision|tree|resolve)/([^/]+)/?(.*))?"
        is_api, repository, verb, revision, name = re.fullmatch(route, unquote(urlsplit(self.path).path)).groups()
        if repository not in self.server.commits:
            return self._send(404, headers={"X-Error-Code": "RepoNotFound"})
        if (revision or "main") not in self.server.commits[repository]:
            return self._send(404, headers={"X-Error-Code": "RevisionNotFound"})
        commit, files = self.server.commits[repository][revision or "main"]
        if verb == "tree":
            listed = [{"type": "file", "path": n, "size": len(c), "oid": _tag(c)} for n, c in files.items()]
            return self._send(200, json.dumps(listed).encode())
        if is_api:
            info = {"id": repository, "sha": commit, "siblings": [{"rfilename": name} for name in files]}
            return self._send(200, json.dumps(info).encode())
        if repository in self.server.gated:
            return self._send(403, headers={"X-Error-Code": "GatedRepo"})
        self.server.downloads += [name] if self.command == "GET" else []
        breaks_off = self.server.breaks_off and name.endswith(".safetensors")
        return self._send(200, files[name], {"X-Repo-Commit": commit, "ETag": _tag(files[name])}, breaks_off)

    do_HEAD = do_GET

    def _send(self, status, content=b"", headers={}, breaks_off=False):  # noqa: B006
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" or breaks_off else content)

    def log_message(self, *_):
        pass


def _tag(content):
    return hashlib.sha1(content).hexdigest()
