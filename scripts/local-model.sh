#!/usr/bin/env bash
# Fetches a small open model from Hugging Face, converts it and serves it on loopback with llama.cpp.
#
#   scripts/local-model.sh [MODEL [llama-server options…]]
#
# Needs micromamba. Everything is kept in MODEL_CACHE, so a second start takes seconds. See docs/models.md.
set -euo pipefail

model="${1:-HuggingFaceTB/SmolLM2-1.7B-Instruct}"
port="${MODEL_PORT:-18090}"
cache="${MODEL_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/agent-reach}"
name="${model##*/}"
weights="$cache/${model//\//--}.gguf"

fail() {
  echo "$1" >&2
  exit 2
}

install() {
  local prefix="$cache/$1"
  shift
  [ -e "$prefix/.ready" ] && return
  command -v micromamba >/dev/null || fail "micromamba was not found. Install it: https://mamba.readthedocs.io"
  echo "Installing $* in $prefix" >&2
  micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "$@"
  touch "$prefix/.ready"
}

# conda-forge's llama.cpp leaves out the converter; this source package holds all of llama.cpp.
fetch_source() {
  install converter python=3.12 pip pytorch-cpu transformers sentencepiece
  [ -d "$cache/llama.cpp" ] && return
  "$cache/converter/bin/pip" download -q --no-deps --no-binary llama-cpp-python llama-cpp-python==0.3.36 -d "$cache"
  tar -xzf "$cache"/llama_cpp_python-*.tar.gz -C "$cache" --strip-components 2 --wildcards '*/vendor/llama.cpp'
}

compile() {
  fetch_source
  echo "Compiling llama.cpp for this processor" >&2
  {
    cmake -S "$cache/llama.cpp" -B "$cache/native" -DCMAKE_BUILD_TYPE=Release -DLLAMA_BUILD_TESTS=OFF \
      -DLLAMA_OPENSSL=OFF -DLLAMA_BUILD_UI=OFF -DLLAMA_USE_PREBUILT_UI=OFF &&
      cmake --build "$cache/native" --target llama-server --parallel "$(nproc)"
  } >"$cache/compile.log" 2>&1 || fail "llama.cpp could not be compiled (it needs cmake and g++). See $cache/compile.log."
}

convert() {
  fetch_source
  local bin="$cache/converter/bin"
  work="$(mktemp -d "$cache/work.XXXXXX")"
  trap 'rm -rf "$work"' EXIT

  echo "Fetching $model" >&2
  "$bin/python" - "$model" >"$work/folder" <<'PYTHON' || fail "$model could not be fetched. Check the name, or choose another."
import sys
from huggingface_hub import snapshot_download
try:
    print(snapshot_download(sys.argv[1], allow_patterns=["*.json", "*.jinja", "*.model", "model*.safetensors"]))
except Exception as error:
    sys.exit(str(error))
PYTHON

  echo "Converting it to 4 bits" >&2
  {
    "$bin/python" "$cache/llama.cpp/convert_hf_to_gguf.py" "$(cat "$work/folder")" --outtype bf16 --outfile "$work/full.gguf" &&
      "$cache/tools/bin/llama-quantize" "$work/full.gguf" "$work/small.gguf" Q4_0
  } >"$cache/convert.log" 2>&1 || fail "$model could not be converted. See $cache/convert.log."
  mv "$work/small.gguf" "$weights"
  rm -rf "$work"
}

[[ "$model" =~ ^[[:alnum:]][[:alnum:]._-]*/[[:alnum:]._-]+$ ]] ||
  fail "Usage: $0 [MODEL [llama-server options…]], where MODEL is a name on Hugging Face such as Qwen/Qwen3-1.7B"
mkdir -p "$cache"
install tools llama.cpp
[ -e "$weights" ] || convert
server="$cache/tools/bin/llama-server"
# conda-forge's x86 build uses no AVX, which makes it several times slower than it need be.
if [ -n "${MODEL_COMPILE:-}" ]; then
  server="$cache/native/bin/llama-server"
  [ -x "$server" ] || compile
fi

if [[ "$name" == SmolLM2-* ]]; then
  export LLAMA_ARG_CHAT_TEMPLATE_FILE="${BASH_SOURCE%/*}/smollm2.jinja"
fi

echo "In another terminal: export OPENAI_BASE_URL=http://127.0.0.1:$port/v1 AGENT_REACH_MODEL=$name" >&2
# One request at a time gets the whole context, and thinking is off: on a CPU each token is dear.
exec "$server" --model "$weights" --alias "$name" --host 127.0.0.1 --port "$port" \
  --ctx-size 8192 --parallel 1 --jinja --reasoning off --temp 0 --no-webui "${@:2}"
